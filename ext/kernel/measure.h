/* Sums over a pair of vectors, in double precision, where no finite float32 input can overflow or
 * underflow. A sum is finite exactly when every element is.
 *
 * Users keep these results in indexes, so the order of the additions is fixed for every CPU and
 * every release. Term i goes to partial sum i % 16, except for the last dim % 8 terms, which are
 * summed by themselves. The upper half of the partial sums is added to the lower half until one is
 * left, and the sum of the last terms is added to that. */
#pragma once

enum { PARTIAL_SUMS = 16 };

typedef struct {
    double ab, aa, bb;
} Products;

typedef struct {
    double (*dot)(const float *a, const float *b, int dim);
    double (*squared_l2)(const float *a, const float *b, int dim);
    double (*l1)(const float *a, const float *b, int dim);
    Products (*products)(const float *a, const float *b, int dim);
} MeasureKernels;
