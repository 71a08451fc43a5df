/* Walks along text, and makes steps of each token: its context against itself and negatives. */
#pragma once

#include "kernel/sgns.h"
#include "train/epochs.h"
#include "train/sampler.h"
#include "train/settings.h"
#include "train/workset.h"

enum {
    ROW_CONTEXT = 2 * SGNS_INPUTS, /* with a window of 0, a row with more other words is sampled */
    WAITING_STEPS = 512,
};

_Static_assert((int)POOL_SLACK >= SGNS_INPUTS, "a step's inputs are read in one go");

/* The tokens from `begin` to `end` of a passage. Their contexts may reach into the rest of it. */
typedef struct {
    const uint32_t *ids;
    int length, begin, end;
} Piece;

/* One thread's state. Set the first three fields of a zeroed one, then seed it. */
typedef struct {
    const SgnsWeights *weights;
    const Sampler *sampler;
    const TrainSettings *settings;
    Workset inputs;         /* open only if words have subwords; it holds each row twice */
    float first_rate, rate; /* when the first and the last of the waiting steps were made */
    Loss loss;              /* for each pair of a token and a word of its context */
    Random random;
    uint32_t recent[UINT8_MAX + 1]; /* a ring of the negatives drawn */
    uint8_t latest;
    size_t waiting;
    SgnsStep steps[WAITING_STEPS];
} Walker;

void walker_seed(Walker *walker, uint64_t seed);
void walker_train(Walker *walker, Piece piece, float rate);

/* Takes the steps that are still waiting. */
void walker_flush(Walker *walker);
