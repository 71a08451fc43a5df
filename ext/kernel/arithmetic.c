#include "kernel/arithmetic.h"

#include "kernel/kernel.h"

#include <math.h>

double vector_norm(const float *vector, int dim) {
    return sqrt(kernels.measure->dot(vector, vector, dim));
}

int vector_find_nonfinite(const float *vector, int dim) {
    if (isfinite(kernels.measure->dot(vector, vector, dim))) return -1;
    int i = 0;
    while (isfinite(vector[i])) i++;
    return i;
}

bool vector_check_range(const float *result, int dim, Error *error) {
    int at = vector_find_nonfinite(result, dim);
    return at < 0 || fail(error, ERROR_INPUT, "element %d of the result is beyond float32", at);
}

bool vector_scale(float *out, const float *vector, double factor, int dim, Error *error) {
    kernels.elements->scale(out, vector, factor, dim);
    return vector_check_range(out, dim, error);
}

bool vector_combine(float *out, const float *a, double a_factor, const float *b, double b_factor,
                    int dim, Error *error) {
    kernels.elements->combine(out, a, a_factor, b, b_factor, dim);
    return vector_check_range(out, dim, error);
}

bool vector_sum_add(VectorSum *sum, const float *vector, int dim, double weight, Error *error) {
    if (!sum->totals) {
        sum->totals = allocate(2 * ((size_t)dim + 1), sizeof(double), error);
        if (!sum->totals) return false;
        sum->carries = sum->totals + dim + 1;
        sum->dim = dim;
    }
    kernels.elements->add_exactly(sum->totals, sum->carries, vector, weight, dim);
    kernels.elements->add_exactly(sum->totals + dim, sum->carries + dim, &(float){1}, weight, 1);
    return true;
}

double vector_sum_weight(const VectorSum *sum) {
    return sum->totals ? sum->totals[sum->dim] + sum->carries[sum->dim] : 0;
}

bool vector_sum_read(const VectorSum *sum, double divisor, float *out, Error *error) {
    for (int i = 0; i < sum->dim; i++)
        out[i] = (float)((sum->totals[i] + sum->carries[i]) / divisor);
    return vector_check_range(out, sum->dim, error);
}

void vector_sum_free(VectorSum *sum) {
    deallocate(sum->totals);
    *sum = (VectorSum){0};
}
