/* One bit for each dimension, as in RaBitQ (Gao and Long, 2024): the signs of a row's residual
 * after a fixed random rotation. They give an unbiased guess at a dot product, whose error is known
 * whatever the data, for a quarter of the bytes of the coarse plane.
 *
 * Rows come in blocks of 16. Byte r of a block's j-th 16 bytes has row r's signs in dimensions 8j
 * to 8j + 7, so that one byte shuffle looks up four dimensions of 16 rows in the query's table. */
#pragma once

#include "kernel/codes.h"

enum { SIGN_BLOCK = 16, FEWEST_SIGNS = 96, MOST_SIGNS = 4096 };

/* The dimensions after the rotation. */
static inline size_t sign_count(int dim) {
    return round_up((size_t)dim, 32);
}

/* A residual is guessed to be scale * signs. Its bits follow. */
typedef struct {
    float scales[SIGN_BLOCK];
    float biases[SIGN_BLOCK]; /* the part of a squared distance that does not depend on the query */
} SignBlock;

static inline size_t sign_block_size(int dim) {
    return sizeof(SignBlock) + sign_count(dim) * SIGN_BLOCK / 8;
}

/* The query's dot product with any signs is least + step * the sum of their entries. */
typedef struct {
    int dim;
    uint8_t *entries; /* 4 * sign_count(dim) bytes */
    float least, step;
    float error; /* the standard deviation of its rounding */
} SignTable;

/* A row passes if bias - scale * (weight * dot product + margin) may be at most the limit. */
typedef struct {
    float weight, margin, limit;
} SignTest;

/* Bytes of working space, which must be aligned to a cache line. */
static inline size_t sign_work_size(int dim) {
    return sign_count(dim) * (CACHE_LINE + sizeof(float));
}

typedef struct {
    bool worthwhile; /* false where a byte shuffle is no single instruction */

    /* Fills whole blocks from both planes of the rows. Without a centroid, the biases are zero. */
    void (*encode)(void *blocks, const Codes *codes, size_t rows, const float *centroid, int dim,
                   void *work);

    void (*tabulate)(SignTable *table, const float *query, void *work);

    /* Lists the positions of those that pass among up to MAX_RUN rows, and counts them. */
    int (*prune)(const SignTable *table, const void *blocks, int rows, SignTest test,
                 uint8_t *kept);
} SignKernels;
