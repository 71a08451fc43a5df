/* Dense float32 linear algebra: the matrix product under k-means, PCA and the neighbour graph.
 *
 * The right-hand matrix comes in panels of PANEL columns. A panel is 1 + depth rows of PANEL
 * floats: first the values that its columns' sums start from, then the factors. */
#pragma once

#include "base/common.h"

enum { PANEL = 16 };

/* Rows of `dim` floats, one after another. It does not own them. */
typedef struct {
    const float *values;
    size_t count;
    int dim;
} Matrix;

static inline const float *matrix_row(Matrix matrix, size_t row) {
    return matrix.values + row * (size_t)matrix.dim;
}

static inline Matrix matrix_slice(Matrix matrix, size_t begin, size_t end) {
    return (Matrix){matrix_row(matrix, begin), end - begin, matrix.dim};
}

/* The floats that `columns` columns take as panels. */
static inline size_t panels_size(size_t columns, int depth) {
    return round_up(columns, PANEL) * ((size_t)depth + 1);
}

/* Sets a column to `start` and to `factors` times `scale`. */
static inline void panels_set(float *panels, size_t column, float start, const float *factors,
                              float scale, int depth) {
    float *cell = panels + panels_size(column - column % PANEL, depth) + column % PANEL;
    *cell = start;
    for (int i = 0; i < depth; i++) *(cell += PANEL) = scale * factors[i];
}

/* The two lowest of some scores, and where the lowest is. */
typedef struct {
    float lowest, second;
    uint32_t index;
} Lowest;

/* Each `width` is a multiple of PANEL. */
typedef struct {
    /* out[row * width + column] = the column's start + the row . the column's factors */
    void (*multiply)(Matrix rows, const float *panels, size_t width, float *out);

    /* out = row * scale - origin. Returns its squared length. */
    float (*shift)(const float *row, float scale, const float *origin, int dim, float *out);

    Lowest (*lowest)(const float *scores, size_t width);
} DenseKernels;
