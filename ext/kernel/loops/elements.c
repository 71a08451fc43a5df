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

static void from_int8(float *restrict out, const int8_t *integers, int dim) {
    for (int i = 0; i < dim; i++) out[i] = integers[i];
}

static void to_int8(int8_t *restrict out, const float *vector, int dim) {
    for (int i = 0; i < dim; i++) out[i] = (int8_t)vector[i];
}

/* Bits go a byte or a register at a time, whichever is less; a byte may take several. */
enum { BIT_LANES = MIN(FLOAT_LANES, 8) };

static void from_bits(float *out, const uint8_t *bits, int dim) {
    static const int32_t MASKS[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    for (int byte = 0; byte < dim / 8; byte++) {
        UNROLL for (int bit = 0; bit < 8; bit += BIT_LANES, out += BIT_LANES) {
            Ints masks;
            memcpy(&masks, MASKS + bit, sizeof masks);
            Floats lanes = choose((masks & bits[byte]) != 0, splat(1), splat(0));
            memcpy(out, &lanes, BIT_LANES * sizeof *out);
        }
    }
}

static void to_bits(uint8_t *out, const float *vector, int dim) {
    for (int byte = 0; byte < dim / 8; byte++) {
        unsigned bits = 0;
        UNROLL for (int bit = 0; bit < 8; bit += BIT_LANES, vector += BIT_LANES) {
            Floats lanes = {0};
            memcpy(&lanes, vector, BIT_LANES * sizeof *vector);
            bits |= lanes_above(lanes, splat(0)) << bit;
        }
        out[byte] = (uint8_t)bits;
    }
}

const ElementKernels KERNEL_NAME(elements) = {scale,       combine,   add,       add_exactly,
                                              from_halves, to_halves, from_int8, to_int8,
                                              from_bits,   to_bits};
