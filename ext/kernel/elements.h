/* Loops that treat each element alone. They work in double precision and round once, so every set
 * gives the same bits. */
#pragma once

#include "base/common.h"

typedef struct {
    /* `out` may be an input. */
    void (*scale)(float *out, const float *vector, double factor, int dim);
    void (*combine)(float *out, const float *a, double a_factor, const float *b, double b_factor,
                    int dim);

    /* Adds weight * vector to the totals. The second also adds its rounding errors to `carries`. */
    void (*add)(double *totals, const float *vector, double weight, int dim);
    void (*add_exactly)(double *totals, double *carries, const float *vector, double weight,
                        int dim);

    void (*from_halves)(float *out, const uint16_t *halves, int dim);
    void (*to_halves)(uint16_t *out, const float *vector, int dim);
    void (*from_int8)(float *out, const int8_t *integers, int dim);
    void (*to_int8)(int8_t *out, const float *vector, int dim);
    void (*from_bits)(float *out, const uint8_t *bits, int dim);
    void (*to_bits)(uint8_t *out, const float *vector, int dim);
} ElementKernels;
