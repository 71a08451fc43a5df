/* The first stage of an approximate scan of far lists, where nearly every row can be ruled out from
 * one bit a dimension. The bits are made from a chunk's codes when first needed, not stored. */
#pragma once

#include "kernel/signs.h"
#include "search/chunk.h"
#include "search/space.h"

typedef struct {
    Shared shared;
    const void *blocks;
    const float *centre; /* a copy, so that a list is read in one piece */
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
    float deviations; /* of the guess's error, that a row is allowed */
} SignQuery;

bool sign_query_init(SignQuery *out, Metric metric, const float *query, int dim, float deviations,
                     Error *error);
void sign_query_free(SignQuery *query);

/* Lists those of up to MAX_SIFT rows that are likely to be within a reach. `first` is a multiple of
 * MAX_SIFT. Returns their number. */
int signs_sift(const Signs *signs, const SignQuery *query, size_t first, double reach,
               uint8_t *kept);
