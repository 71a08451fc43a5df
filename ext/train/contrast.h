/* The epochs of contrastive learning. A task says which examples a row gives, and how to draw a
 * query and a target from one. */
#pragma once

#include "train/batch.h"
#include "train/trainer.h"

/* A stretch of a pool's ids. */
typedef struct {
    uint32_t begin, end;
    uint32_t group; /* only for pairs: the mark of the match */
} Example;

typedef ARRAY(Example) ExampleList;

typedef struct {
    const TrainSettings *settings;
    const uint32_t *ids; /* the pool's */
    Example *examples;   /* by group, and otherwise in random order */
    size_t count;
} Examples;

typedef struct {
    Objective objective; /* contrast_run supplies the rate and the squares */
    size_t longest;      /* the most words that `draw` adds */

    /* Appends the examples of a row that is not empty. */
    bool (*list)(const uint32_t *ids, Example row, ExampleList *examples, Error *error);

    /* Adds one pair to the batch. */
    void (*draw)(const Examples *examples, size_t index, Random *random, Batch *batch);
} Contrast;

bool contrast_run(const Trainer *trainer, const Contrast *contrast, Error *error);
