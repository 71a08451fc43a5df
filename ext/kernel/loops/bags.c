/* A slice of the sum, or of the vector that is scattered, stays in registers while the bag's rows
 * pass by. */
#include "kernel/bags.h"
#include "kernel/loops/exponential.h"
#include "kernel/sgns.h"

#include <math.h>

enum {
    WIDE = 8,                               /* vectors in a slice */
    NARROW = SGNS_ROW_FLOATS / FLOAT_LANES, /* and in the slices that are left over */
    WIDE_FLOATS = WIDE * FLOAT_LANES,
};

INLINE Floats gather_slice(float *out, const float *table, size_t stride, Bag bag, size_t width) {
    Floats sums[WIDE] = {0}, squares = {0};
    for (const Addend *term = bag.terms; term < bag.terms + bag.count; term++) {
        const float *row = table + term->row * stride;
        UNROLL for (size_t v = 0; v < width; v++) {
            sums[v] += term->weight * load_floats(row + v * FLOAT_LANES);
        }
    }
    UNROLL for (size_t v = 0; v < width; v++) {
        store_floats(out + v * FLOAT_LANES, sums[v]);
        squares += sums[v] * sums[v];
    }
    return squares;
}

static float gather(float *out, const float *table, size_t stride, Bag bag) {
    Floats squares = {0};
    size_t at = 0;
    for (; at + WIDE_FLOATS <= stride; at += WIDE_FLOATS)
        squares += gather_slice(out + at, table + at, stride, bag, WIDE);
    for (; at < stride; at += SGNS_ROW_FLOATS)
        squares += gather_slice(out + at, table + at, stride, bag, NARROW);
    return sum_floats(squares);
}

INLINE void scatter_slice(float *table, size_t stride, Bag bag, const float *vector, size_t width) {
    Floats slice[WIDE];
    UNROLL for (size_t v = 0; v < width; v++) slice[v] = load_floats(vector + v * FLOAT_LANES);
    for (const Addend *term = bag.terms; term < bag.terms + bag.count; term++) {
        float *row = table + term->row * stride, weight = term->weight;
        UNROLL for (size_t v = 0; v < width; v++, row += FLOAT_LANES) {
            store_floats(row, load_floats(row) + weight * slice[v]);
        }
    }
}

static void scatter(float *table, size_t stride, Bag bag, const float *vector) {
    size_t at = 0;
    for (; at + WIDE_FLOATS <= stride; at += WIDE_FLOATS)
        scatter_slice(table + at, stride, bag, vector + at, WIDE);
    for (; at < stride; at += SGNS_ROW_FLOATS)
        scatter_slice(table + at, stride, bag, vector + at, NARROW);
}

static float highest(const float *scores, size_t width) {
    Floats tops = splat(-INFINITY);
    for (size_t at = 0; at < width; at += FLOAT_LANES) {
        Floats next = load_floats(scores + at);
        tops = choose(next > tops, next, tops);
    }
    float top = tops[0];
    UNROLL for (int lane = 1; lane < FLOAT_LANES; lane++) top = MAX(top, tops[lane]);
    return top;
}

static float softmax(float *scores, size_t width) {
    float top = highest(scores, width);
    Floats sums = {0};
    for (size_t at = 0; at < width; at += FLOAT_LANES) {
        Floats odds = exp_negative(top - load_floats(scores + at));
        store_floats(scores + at, odds);
        sums += odds;
    }
    float sum = sum_floats(sums), share = 1 / sum;
    for (size_t at = 0; at < width; at += FLOAT_LANES)
        store_floats(scores + at, load_floats(scores + at) * share);
    return top + logf(sum);
}

const BagKernels KERNEL_NAME(bags) = {gather, scatter, softmax};
