/* What a training run can be told. docs/training.md explains each field. */
#pragma once

#include "base/common.h"

/* A setting that is left for settings_fit to choose. */
enum { BY_SIZE = -1 };

typedef struct {
    int dim, window, negative, epochs, min_count, max_vocab;
    double sample, learning_rate, negative_power;
    bool tied, resumable;
    bool baskets; /* the rows are lists of items, and not prose */
} TrainSettings;

/* Chooses what is still BY_SIZE, for a text of `tokens`. What a resumed model has seen counts too,
 * or a few new sentences would get the effort of a whole little corpus, and undo it. */
void settings_fit(TrainSettings *settings, uint64_t tokens, uint64_t earlier_tokens);
