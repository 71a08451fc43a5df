/* What a training run can be told. docs/training.md explains each field. */
#pragma once

#include "base/common.h"
#include "text/task.h"

/* A setting that is left for settings_fit to choose. */
enum { BY_SIZE = -1 };

#define NEGATIVE_POWER 0.5

/* For the task `search`, a row of more tokens is learnt as several. */
enum { LONG_ROW = 512 };

typedef struct {
    Task task;
    int dim, window, negative, epochs, min_count, max_vocab;
    double sample, learning_rate, negative_power, temperature;
    double centring; /* no option: the share of their mean that is taken from the vectors */
    bool tied, resumable, subwords, phrases;
    bool baskets; /* the rows are lists of items, and not prose */
    bool pairs;   /* each row is a text and its match */
} TrainSettings;

typedef struct {
    uint64_t tokens, rows;
    uint64_t earlier_tokens, earlier_words; /* of a resumed model */
} CorpusSize;

/* Chooses what is still BY_SIZE. What a resumed model has seen counts too, or a few new sentences
 * would get the effort of a whole little corpus, and undo it. */
void settings_fit(TrainSettings *settings, CorpusSize size);
