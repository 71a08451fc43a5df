/* Quantises rows into codes, and queries for comparison with them. */
#include "kernel/codes.h"
#include "kernel/kernel.h"
#include "kernel/loops/nibbles.h"

#include <math.h>

static const float ROUNDER = 0x1.8p23F; /* adding it rounds a small float to an integer */

INLINE Floats nearest_integers(Floats lanes) {
    return (lanes + ROUNDER) - ROUNDER;
}

INLINE float greatest_lane(Floats lanes) {
    float values[FLOAT_LANES];
    store_floats(values, lanes);
    UNROLL for (int width = FLOAT_LANES / 2; width > 0; width /= 2) {
        for (int i = 0; i < width; i++) values[i] = MAX(values[i], values[i + width]);
    }
    return values[0];
}

/* The two steps of measuring an error: the terms to sum, and the length that their sum makes. */

INLINE Floats error_terms(Floats misses, bool l1) {
    return l1 ? absolute(misses) : misses * misses;
}

INLINE float error_length(Floats terms, int dim, bool l1) {
    return l1 ? sum_floats(terms) / sqrtf((float)dim) : sqrtf(sum_floats(terms));
}

typedef struct {
    float least, greatest;
} Range;

/* Writes vector - centroid, and widens `range` to hold it. */
INLINE void subtract(float *out, const float *vector, const float *centroid, int count,
                     Range *range) {
    Floats below = splat(-range->least), above = splat(range->greatest);
    for (int i = 0; count >= FLOAT_LANES && i < count; i += FLOAT_LANES) {
        int at = MIN(i, count - FLOAT_LANES); /* the last lanes overlap the ones before */
        Floats lanes = load_floats(vector + at);
        if (centroid) lanes -= load_floats(centroid + at);
        store_floats(out + at, lanes);
        below = choose(-lanes > below, -lanes, below);
        above = choose(lanes > above, lanes, above);
    }
    *range = (Range){-greatest_lane(below), greatest_lane(above)};
    for (int i = 0; count < FLOAT_LANES && i < count; i++) {
        out[i] = vector[i] - (centroid ? centroid[i] : 0);
        *range = (Range){MIN(range->least, out[i]), MAX(range->greatest, out[i])};
    }
}

/* Writes the residual as two halves, the way that codes pair the elements. */
INLINE Range take_residual(float *halves, const float *vector, const float *centroid, int dim) {
    int half = (int)code_bytes(dim);
    Range range = {INFINITY, -INFINITY};
    subtract(halves, vector, centroid, half, &range);
    subtract(halves + code_span(dim) / 2, vector + half, centroid ? centroid + half : NULL,
             dim - half, &range);
    return range;
}

/* Encoding */

typedef struct {
    float least, per_step, origin;         /* origin: the least element, in steps */
    Floats coarse_error, fine_error, norm; /* sums of terms, in steps */
    bool l1;
} Encoder;

INLINE Ints to_levels(Encoder *encoder, const float *residual, int count) {
    Floats exact = keep_first((load_floats(residual) - encoder->least) * encoder->per_step, count);
    Floats fine = nearest_integers(exact);
    Ints levels = to_ints(fine);
    Floats coarse = to_floats(levels & 0xF0) + COARSE_MIDDLE;
    Floats miss = keep_first(exact - coarse, count);
    Floats decoded = keep_first(coarse + encoder->origin, count);
    encoder->fine_error += error_terms(exact - fine, encoder->l1);
    encoder->coarse_error += error_terms(miss, encoder->l1);
    encoder->norm += decoded * decoded;
    return levels;
}

INLINE void store_some_octets(uint8_t *to, Ints lanes, int count) {
    uint8_t all[FLOAT_LANES];
    store_octets(count >= FLOAT_LANES ? to : all, lanes);
    if (count < FLOAT_LANES) memcpy(to, all, (size_t)count);
}

INLINE uint32_t error_fraction(Floats terms, float unit, int dim, bool l1) {
    return (uint32_t)(error_length(terms, dim, l1) / (unit * sqrtf((float)dim))) + 1;
}

static void encode(const Codes *codes, size_t row, const float *vector, const float *centroid,
                   int dim, bool l1, float *work) {
    int half = (int)code_bytes(dim);
    uint8_t *coarse = codes->coarse + row * (size_t)half, *fine = codes->fine + row * (size_t)half;
    Range range = take_residual(work, vector, centroid, dim);
    float step = (range.greatest - range.least) / 255;
    bool constant = range.greatest == range.least;
    codes->offsets[row] = range.least;
    codes->steps[row] = constant ? 0 : NAN;
    codes->norms[row] = fabsf(range.least) * sqrtf((float)dim);
    codes->errors[row] = 0;
    if (!isnormal(step)) {
        memset(coarse, 0, (size_t)half);
        memset(fine, 0, (size_t)half);
        if (!isnormal(codes->norms[row]) && range.least != 0) codes->steps[row] = NAN;
        return;
    }
    Encoder encoder = {
        .least = range.least, .per_step = 1 / step, .origin = range.least / step, .l1 = l1};
    for (int i = 0; i < half; i += FLOAT_LANES) {
        Ints low = to_levels(&encoder, work + i, half - i);
        Ints high = to_levels(&encoder, work + code_span(dim) / 2 + i, dim - half - i);
        store_some_octets(coarse + i, low >> 4 | (high & 0xF0), half - i);
        store_some_octets(fine + i, (low & 0x0F) | high << 4, half - i);
    }
    codes->norms[row] = step * sqrtf(sum_floats(encoder.norm));
    codes->steps[row] = isnormal(codes->norms[row]) ? step : NAN;
    codes->errors[row] = error_fraction(encoder.coarse_error, COARSE_ERROR, dim, l1) |
                         error_fraction(encoder.fine_error, FINE_ERROR, dim, l1) << 16;
}

/* Quantising a query */

static void quantise_query(QuantisedQuery *quantised, const float *query, const float *centroid) {
    int dim = quantised->dim;
    Range range = quantised->dot ? take_residual(quantised->scaled, query, NULL, dim)
                                 : take_residual(quantised->scaled, query, centroid, dim);
    float greatest = MAX(MAX(range.greatest, -range.least), 127 * quantised->least_unit + 1e-30F);
    float per_unit = 127 / greatest;
    if (isinf(greatest)) { /* the subtraction overflowed, so nothing can be bounded */
        quantised->unit = quantised->per_unit = NAN;
        return;
    }
    Floats squares = {0}, misses = {0}, sum = {0};
    for (size_t i = 0; i < code_span(dim); i += FLOAT_LANES) {
        Floats exact = load_floats(quantised->scaled + i) * per_unit,
               level = nearest_integers(exact);
        store_floats(quantised->scaled + i, exact);
        store_octets((uint8_t *)quantised->levels + i, to_ints(level));
        sum += level;
        squares += level * level;
        misses += error_terms(exact - level, quantised->l1);
    }
    quantised->per_unit = per_unit;
    quantised->unit = 1 / (double)per_unit;
    quantised->sum = sum_floats(sum);
    quantised->norm = sqrtf(sum_floats(squares));
    quantised->error = error_length(misses, dim, quantised->l1);
    if (!quantised->dot) return;
    Products products = kernels.measure->products(query, centroid, dim);
    quantised->base = -products.ab;
    quantised->base_slack = (dim + 8) * 0x1p-51 * sqrt(products.aa * products.bb);
}

const CodeKernels KERNEL_NAME(codes) = {encode, quantise_query};
