/* What the loops on codes, bounds and signs share. */
#pragma once

#include "kernel/codes.h"
#include "kernel/simd.h"

static const float COARSE_MIDDLE = 7.5F; /* of the 16 levels that share a coarse value */

/* More than a product of a query with a tiny row can lose to underflow. */
static const float UNDERFLOW_SLACK = 1e-30F;

/* A bound on the relative rounding error of all the float32 arithmetic behind one bound. */
INLINE float rounding_slack(int dim) {
    return ((float)dim / 4 + 64) * 0x1p-22F;
}

INLINE Floats absolute(Floats lanes) {
    return (Floats)((Ints)lanes & INT32_MAX);
}

INLINE Floats keep_first(Floats lanes, int count) {
    static const float ORDINALS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (Floats)((load_floats(ORDINALS) < (float)count) & (Ints)lanes);
}

INLINE Floats to_floats(Ints lanes) {
    return __builtin_convertvector(lanes, Floats);
}

INLINE Ints to_ints(Floats lanes) {
    return __builtin_convertvector(lanes, Ints);
}

INLINE Bytes load_bytes(const void *from) {
    return (Bytes)in_register(load_floats(from));
}

INLINE Bytes low_nibbles(Bytes lanes) {
    return lanes & 0x0F;
}

INLINE Bytes high_nibbles(Bytes lanes) {
    return (Bytes)((Shorts)lanes >> 4) & 0x0F;
}

/* The levels of the two elements that share a byte of each plane, from each lane's low byte. */
INLINE Ints low_levels(Ints coarse, Ints fine) {
    return (coarse & 0x0F) << 4 | (fine & 0x0F);
}

INLINE Ints high_levels(Ints coarse, Ints fine) {
    return (coarse & 0xF0) | (fine >> 4 & 0x0F);
}

/* What the coarse plane of FLOAT_LANES rows means, in the query's units: a nibble stands for
 * offset + stride * nibble, the decoded residual has this norm, and it is off by that error. */
typedef struct {
    Floats offset, stride, norm, error;
} Factors;

INLINE Factors load_factors(const QuantisedQuery *quantised, const Codes *codes, size_t row) {
    const void *arrays[] = {codes->offsets, codes->steps, codes->norms, codes->errors};
    UNROLL for (int i = 0; i < 4; i++) {
        __builtin_prefetch((const float *)arrays[i] + row + FACTORS_AHEAD);
    }
    Floats step = load_floats(codes->steps + row) * quantised->per_unit;
    Floats fraction = to_floats((Ints)load_bytes(codes->errors + row) & 0xFFFF);
    return (Factors){
        .offset = load_floats(codes->offsets + row) * quantised->per_unit + COARSE_MIDDLE * step,
        .stride = 16 * step,
        .norm = load_floats(codes->norms + row) * quantised->per_unit,
        .error = step * fraction * (COARSE_ERROR * __builtin_sqrtf((float)quantised->dim)),
    };
}

/* A bit for each of the first `count` lanes that is not above its limit; NaN is not. */
INLINE unsigned lanes_within(Floats lanes, Floats limits, int count) {
    return ~lanes_above(lanes, limits) & ((1U << MIN(count, FLOAT_LANES)) - 1);
}
