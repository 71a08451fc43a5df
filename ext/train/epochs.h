/* The passes over the corpus, in a new random order each time and at a falling learning rate. */
#pragma once

#include "train/corpus.h"
#include "train/windows.h"

typedef struct {
    const Corpus *corpus;
    const Sampler *sampler;
    const SgnsWeights *weights;
    const TrainSettings *settings;
    Random random;
    int threads; /* they share the weights without locks, so only one repeats its result */
    Progress *progress;
} Schedule;

/* Stores each epoch's mean loss in `losses`, or NaN for an epoch without any pair. It stops early,
 * with an error, if the run diverges. */
bool epochs_run(const Schedule *schedule, float *losses, Error *error);
