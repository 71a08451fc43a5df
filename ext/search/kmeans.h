/* k-means under Euclidean distance. A seed fixes the result, whatever the number of threads. */
#pragma once

#include "base/progress.h"
#include "kernel/dense.h"

typedef enum {
    SEEDING_GREEDY, /* greedy k-means++: a better start, for the price of several iterations */
    SEEDING_RANDOM, /* k rows, drawn evenly */
} Seeding;

typedef struct {
    size_t k;       /* from 1 to the number of rows */
    int iterations; /* moves of the centres, at most */
    Seeding seeding;
    uint64_t seed;
    int threads;         /* at most: a small job starts none */
    Progress *progress;  /* may be NULL */
    bool shows_progress; /* advances it, instead of only polling */
    size_t unsettled;    /* it may stop while this many rows still change cluster */
} KMeans;

/* Fills k rows of `centres`, and labels each row with the nearest of them. The rows are finite, and
 * fewer than 2^32. A cluster that empties restarts at the worst-served row, so one ends up empty
 * only if there are under k distinct rows or the iterations run out. Its centre is still finite. */
bool kmeans(Matrix rows, KMeans options, float *centres, uint32_t *labels, Error *error);
