/* The options of k-means, which its seeding reads too. */
#pragma once

#include "base/progress.h"

typedef enum {
    SEEDING_GREEDY, /* greedy k-means++: a better start, for the price of several iterations */
    SEEDING_RANDOM, /* k rows, drawn evenly */
} Seeding;

typedef struct {
    size_t k;       /* from 1 to the number of rows */
    int iterations; /* moves of the centroids, at most */
    Seeding seeding;
    bool refines; /* Hartigan's method runs between iterations, so that far fewer are needed */
    uint64_t seed;
    int threads;         /* at most: a small job starts none */
    Progress *progress;  /* may be NULL */
    bool shows_progress; /* advances it, instead of only polling */
    size_t tolerance;    /* it may stop while this many rows still change cluster */
} KMeans;
