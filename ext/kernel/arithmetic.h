/* Arithmetic on vectors: worked in double precision, and rounded to float32 once. */
#pragma once

#include "base/memory.h"

double vector_norm(const float *vector, int dim);

/* The index of the first NaN or infinity, or -1. */
int vector_find_nonfinite(const float *vector, int dim);

/* Each fails if an element of the result is beyond float32. `out` may be an input. */
bool vector_check_range(const float *result, int dim, Error *error);
bool vector_scale(float *out, const float *vector, double factor, int dim, Error *error);
bool vector_combine(float *out, const float *a, double a_factor, const float *b, double b_factor,
                    int dim, Error *error);

/* A running weighted sum. It carries each addition's rounding error, so that taking a huge vector
 * out again, as a sliding window does, leaves the small ones intact. A zeroed one is empty. */
typedef struct {
    int dim;
    double *totals, *carries; /* dim elements, then the sum of the weights */
} VectorSum;

bool vector_sum_add(VectorSum *sum, const float *vector, int dim, double weight, Error *error);
double vector_sum_weight(const VectorSum *sum);
bool vector_sum_read(const VectorSum *sum, double divisor, float *out, Error *error);
void vector_sum_free(VectorSum *sum);
