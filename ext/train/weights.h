/* The tables of weights, before and after training. `inputs` has a row for each part of a word. */
#pragma once

#include "base/random.h"
#include "train/model.h"
#include "train/subwords.h"

/* Makes zeroed tables for weights->dim. With no rows of outputs, the inputs serve as both. */
bool weights_allocate(SgnsWeights *weights, size_t inputs, size_t outputs, Error *error);

/* Gives rows of one of the tables random directions, and about this length. */
bool weights_randomize(const SgnsWeights *weights, float *table, size_t rows, float length,
                       Random *random, Progress *progress, Error *error);

/* Turns the first rows of the inputs into the vectors of whole words. */
bool weights_compose(const SgnsWeights *weights, const Subwords *subwords, Progress *progress,
                     Error *error);

/* Fails if training has diverged. */
bool weights_check(const SgnsWeights *weights, size_t words, Progress *progress, Error *error);

void weights_free_outputs(SgnsWeights *weights);
void weights_free(SgnsWeights *weights);
