/* Starting from an earlier model. A model holds whole words, and not their parts. */
#pragma once

#include "train/trainer.h"

/* Sets the weights so that each word of the earlier model has the vector that it had. `adapt`, if
 * it is not NULL, may change that vector first; `word` is its number in the new vocabulary. */
typedef void Adapter(const Trainer *trainer, uint32_t word, float *vector);
bool inherit_weights(Trainer *trainer, Adapter *adapt, Error *error);
