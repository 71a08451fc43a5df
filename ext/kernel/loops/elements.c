/* The compiler vectorizes these. The Makefile forbids it to fuse their multiplications. */
#include "kernel/elements.h"
#include "base/half.h"
#include "kernel/simd.h"

static void scale(float *out, const float *vector, double factor, int dim) {
    for (int i = 0; i < dim; i++) out[i] = (float)(vector[i] * factor);
}

static void combine(float *out, const float *a, double a_factor, const float *b, double b_factor,
                    int dim) {
    for (int i = 0; i < dim; i++) out[i] = (float)(a[i] * a_factor + b[i] * b_factor);
}

static void add(double *totals, const float *vector, double weight, int dim) {
    for (int i = 0; i < dim; i++) totals[i] += vector[i] * weight;
}

/* Knuth's two-sum. */
static void add_exactly(double *restrict totals, double *restrict carries, const float *vector,
                        double weight, int dim) {
    for (int i = 0; i < dim; i++) {
        double term = vector[i] * weight, sum = totals[i] + term, taken = sum - totals[i];
        carries[i] += (totals[i] - (sum - taken)) + (term - taken);
        totals[i] = sum;
    }
}

static void from_halves(float *out, const uint16_t *halves, int dim) {
    for (int i = 0; i < dim; i++) out[i] = half_to_float(halves[i]);
}

static void to_halves(uint16_t *out, const float *vector, int dim) {
    for (int i = 0; i < dim; i++) out[i] = half_from_float(vector[i]);
}

const ElementKernels KERNEL_NAME(elements) = {scale,       combine,     add,
                                              add_exactly, from_halves, to_halves};
