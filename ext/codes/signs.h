/* Signs are 1-bit codes: the sign of each element of a rotated residual. An approximate scan tests
 * them first in lists far from the query, where they prune nearly every row. They are made from a
 * chunk's codes when first needed, and are cached but never stored. */
#pragma once

#include "codes/chunk.h"
#include "codes/space.h"
#include "kernel/signs.h"

typedef struct {
    Shared shared;
    const void *blocks;
    const float *centroid; /* a copy, so that a list is read in one piece */
    size_t rows;
} Signs;

bool signs_are_useful(int dim);
size_t signs_memory(int dim, size_t rows);

/* The chunk must have its fine plane. */
Signs *signs_new(const Chunk *chunk, Metric metric, Error *error);

typedef struct {
    SignTable table;
    Metric metric;
    const float *query;
    float deviations; /* how many standard deviations of error a row's estimate may have */
} SignQuery;

bool sign_query_init(SignQuery *out, Metric metric, const float *query, int dim, float deviations,
                     Error *error);
void sign_query_free(SignQuery *query);

/* Lists those of up to MAX_RUN rows whose code distance may well be within the threshold, and
 * returns their number. `first` is a multiple of MAX_RUN. */
int signs_prune(const Signs *signs, const SignQuery *query, size_t first, double threshold,
                uint8_t *kept);
