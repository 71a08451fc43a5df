/* The epochs of skip-gram with negative sampling, at a falling learning rate. */
#pragma once

#include "train/windows.h"

typedef struct {
    const TrainSettings *settings;
    const SgnsWeights *weights;
    const Subwords *subwords; /* read only if the settings ask for them */
    const Sampler *sampler;
} Skipgram;

bool skipgram_run(Skipgram skipgram, Schedule schedule, Error *error);
