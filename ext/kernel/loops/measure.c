#include "kernel/measure.h"
#include "kernel/simd.h"

typedef enum { DOT, SQUARED_L2, PRODUCTS } Measure;

typedef struct {
    Doubles ab, aa, bb;
} Sums;

enum { CHAINS = 4 }; /* independent sums, to hide the latency of an addition */

INLINE void add_terms(Sums *sums, Measure measure, Doubles a, Doubles b) {
    sums->ab += measure == SQUARED_L2 ? (a - b) * (a - b) : a * b;
    if (measure != PRODUCTS) return;
    sums->aa += a * a;
    sums->bb += b * b;
}

INLINE Products sum_terms(Measure measure, const float *a, const float *b, int dim) {
    Sums sums[CHAINS] = {0};
    int i = 0;
    while (i + CHAINS * DOUBLE_LANES <= dim) {
        UNROLL for (int chain = 0; chain < CHAINS; chain++, i += DOUBLE_LANES) {
            add_terms(&sums[chain], measure, load_widened(a + i), load_widened(b + i));
        }
    }
    for (; i + DOUBLE_LANES <= dim; i += DOUBLE_LANES)
        add_terms(&sums[0], measure, load_widened(a + i), load_widened(b + i));
    for (; i < dim; i++) add_terms(&sums[1], measure, (Doubles){a[i]}, (Doubles){b[i]});

    UNROLL for (int chain = 1; chain < CHAINS; chain++) {
        sums[0].ab += sums[chain].ab;
        sums[0].aa += sums[chain].aa;
        sums[0].bb += sums[chain].bb;
    }
    Products total = {0};
    UNROLL for (int lane = 0; lane < DOUBLE_LANES; lane++) {
        total.ab += sums[0].ab[lane];
        total.aa += sums[0].aa[lane];
        total.bb += sums[0].bb[lane];
    }
    return total;
}

static double dot(const float *a, const float *b, int dim) {
    return sum_terms(DOT, a, b, dim).ab;
}

static double squared_l2(const float *a, const float *b, int dim) {
    return sum_terms(SQUARED_L2, a, b, dim).ab;
}

static Products products(const float *a, const float *b, int dim) {
    return sum_terms(PRODUCTS, a, b, dim);
}

const MeasureKernels KERNEL_NAME(measure) = {dot, squared_l2, products};
