/* Walks along text, and makes steps of each token: its context against itself and negatives. */
#pragma once

#include "kernel/sgns.h"
#include "train/sampler.h"
#include "train/settings.h"

enum {
    ROW_CONTEXT = 2 * SGNS_INPUTS, /* with a window of 0, a row with more other words is sampled */
    PIECE_SLACK = SGNS_INPUTS,     /* ids that must be readable after a piece's passage */
    WAITING_STEPS = 512,
};

/* The tokens from `begin` to `end` of a passage. Their contexts may reach into the rest of it. */
typedef struct {
    const uint32_t *ids;
    int length, begin, end;
} Piece;

typedef struct {
    double total;
    uint64_t pairs; /* of a token and a word of its context */
} Loss;

/* One thread's state. Set the first three fields of a zeroed one, then seed it. */
typedef struct {
    const SgnsWeights *weights;
    const Sampler *sampler;
    const TrainSettings *settings;
    float rate;
    Loss loss;
    Random random;
    uint32_t recent[UINT8_MAX + 1]; /* a ring of the negatives drawn */
    uint8_t latest;
    size_t waiting;
    SgnsStep steps[WAITING_STEPS];
} Walker;

void walker_seed(Walker *walker, uint64_t seed);
void walker_train(Walker *walker, Piece piece);

/* Takes the steps that are still waiting. */
void walker_flush(Walker *walker);
