/* Fits a transform to rows that are seen once, one at a time. It keeps only the sums of their
 * products, so its memory does not grow with their number. */
#pragma once

#include "base/memory.h"
#include "project/grid.h"

/* The caller sets `workers`, and zeroes the rest. Every vector has the same dimension. */
typedef struct {
    Workers workers;
    uint64_t count;
    Grid sums;
    Grid left, right; /* vectors that wait to be multiplied; PCA has only the left ones */
    size_t waiting;
    double *first, *total; /* PCA: its first vector, and the sum of the differences from that */
} Fit;

/* Principal component analysis: the transform centres a vector, and gives its scores on the `axes`
 * directions of most variance, each of which has its largest element positive. */
bool fit_add_vector(Fit *fit, const float *vector, int dim, Error *error);
bool fit_pca(Fit *fit, int axes, Buffer *transform, Error *error);

/* Orthogonal Procrustes: the transform is the rotation, with or without a reflection, that brings
 * each `from` nearest to its `to`, by least squares. */
bool fit_add_pair(Fit *fit, const float *from, const float *to, int dim, Error *error);
bool fit_rotation(Fit *fit, Buffer *transform, Error *error);

void fit_free(Fit *fit);
