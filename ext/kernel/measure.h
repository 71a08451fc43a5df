/* Sums over a pair of vectors, in double precision, where no finite float32 input can overflow or
 * underflow. A sum is finite exactly when every element is. */
#pragma once

typedef struct {
    double ab, aa, bb;
} Products;

typedef struct {
    double (*dot)(const float *a, const float *b, int dim);
    double (*squared_l2)(const float *a, const float *b, int dim);
    Products (*products)(const float *a, const float *b, int dim);
} MeasureKernels;
