/* Lower and upper bounds on a row's L1 distance, from its coarse plane.
 *
 * A row's nibbles stand for 16 values. Rounded to the query's units, those make a table of bytes,
 * so one shuffle decodes many elements, and one sum of absolute differences compares them. The
 * triangle inequality then bounds the true distance by the errors of the code, of the table and of
 * the query's levels. */
#include "kernel/codes.h"
#include "kernel/loops/fours.h"

#include <math.h>

enum {
    BIAS = 128,  /* makes a level an unsigned byte */
    RANGE = 127, /* of the query's levels. A table clamps values beyond it */
};

/* A row with a larger value, in the query's units, gets no bounds. */
static const float LARGEST_VALUE = 1e6F;

INLINE Bytes tabulate(float offset, float stride) {
    static const float ORDINALS[] = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
    Ints quarters[4];
    UNROLL for (int i = 0; i < 4; i++) {
        quarters[i] = to_ints(offset + stride * (load_floats(ORDINALS) + (float)(4 * i)));
    }
    return saturate(quarters[0], quarters[1], quarters[2], quarters[3]);
}

/* Compares a register's worth of each row. Only the bytes in the two masks count. */
INLINE void add_gaps(Ints sums[static 4], const QuantisedQuery *quantised, Four four, size_t at,
                     const Bytes tables[static 4], Bytes low_mask, Bytes high_mask) {
    const int8_t *lows = quantised->levels + at, *highs = lows + code_span(quantised->dim) / 2;
    Bytes for_low = (load_bytes(lows) ^ BIAS) & low_mask;
    Bytes for_high = (load_bytes(highs) ^ BIAS) & high_mask;
    prefetch_four(four, at);
    UNROLL for (size_t row = 0; row < 4; row++) {
        Bytes packed = load_row(four, row, at);
        Bytes low = look_up(tables[row], low_nibbles(packed)) & low_mask;
        Bytes high = look_up(tables[row], high_nibbles(packed)) & high_mask;
        sums[row] = add_differences(add_differences(sums[row], low, for_low), high, for_high);
    }
}

INLINE Floats compare_four(const QuantisedQuery *quantised, Four four, const float *offsets,
                           const float *strides) {
    size_t pairs = (size_t)quantised->dim / 2, at = 0;
    Ints sums[4] = {0};
    Bytes tables[4], all = ~(Bytes){0};
    UNROLL for (int row = 0; row < 4; row++) tables[row] = tabulate(offsets[row], strides[row]);
    for (; at + SIMD_BYTES <= pairs; at += SIMD_BYTES)
        add_gaps(sums, quantised, four, at, tables, all, all);
    if (at < four.bytes)
        add_gaps(sums, quantised, four, at, tables, first_bytes(four.bytes - at),
                 first_bytes(pairs - at));
    return fold_four(sums);
}

/* The distances of the query's levels from FLOAT_LANES rows, as their tables decode them. */
INLINE Floats compare_rows(const QuantisedQuery *quantised, Plane plane, int at, Floats offset,
                           Floats stride) {
    float offsets[FLOAT_LANES], strides[FLOAT_LANES];
    store_floats(offsets, offset + (BIAS + 0.5F)); /* the half makes truncation round */
    store_floats(strides, stride);
    Floats sums[FOURS] = {0};
    UNROLL for (int i = 0; i < FOURS; i++) {
        if (at + 4 * i >= plane.count) break;
        sums[i] =
            compare_four(quantised, four_at(plane, at + 4 * i), offsets + 4 * i, strides + 4 * i);
    }
    return fold_fours(sums);
}

/* Clamping brings a row nearer to the query, so only the upper bound must allow for it. It takes
 * x - RANGE from a value x, which is at most this share of its square. */
INLINE Floats clamping_loss(Floats largest, Floats norm) {
    Floats worst = choose(largest < 2 * RANGE, largest, splat(2 * RANGE));
    worst = choose(worst > RANGE, worst, splat(RANGE));
    return norm * norm * (worst - RANGE) / (worst * worst);
}

static int prune(const QuantisedQuery *shared, Run run, double limit, uint8_t *kept,
                 Bounds *bounds) {
    const QuantisedQuery quantised = *shared; /* a copy stays in registers */
    Plane plane = coarse_plane(&run, quantised.dim);
    float dim = (float)quantised.dim, slack = rounding_slack(quantised.dim);
    float scaled_limit = (float)(limit / quantised.unit);
    int found = 0;
    for (int at = 0; at < run.count; at += FLOAT_LANES) {
        Factors rows = load_factors(&quantised, run.codes, run.first + (size_t)at);
        Floats first = absolute(rows.offset), last = absolute(rows.offset + 15 * rows.stride);
        Floats largest = choose(first > last, first, last);
        Ints usable = largest < LARGEST_VALUE;
        Floats estimate = compare_rows(&quantised, plane, at, choose(usable, rows.offset, splat(0)),
                                       choose(usable, rows.stride, splat(0)));
        Floats error = rows.error + quantised.error;
        Floats radius = sqrtf(dim) * (error + slack * (quantised.norm + rows.norm + error)) +
                        dim * (0.5F + (largest + BIAS) * 0x1p-19F);
        Floats lower = choose(usable, estimate - radius, splat(NAN));
        unsigned near = lanes_within(lower, splat(scaled_limit), run.count - at);
        if (!near) continue;
        Floats upper = estimate + radius + clamping_loss(largest, rows.norm) * (1 + slack);
        for (; near; near &= near - 1) {
            int lane = __builtin_ctz(near);
            kept[found] = (uint8_t)(at + lane);
            bounds[found++] = (Bounds){lower[lane] * quantised.unit, upper[lane] * quantised.unit};
        }
    }
    return found;
}

const L1Kernels KERNEL_NAME(l1) = {prune};
