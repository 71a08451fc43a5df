/* Every instruction set adds the same terms in the order that measure.h lays down, so all give the
 * same bits. The Makefile forbids the compiler to fuse multiplications here. */
#include "kernel/measure.h"
#include "kernel/simd.h"

typedef enum { DOT, SQUARED_L2, PRODUCTS } Measure;

typedef struct {
    Doubles ab, aa, bb;
} Sums;

enum { CHAINS = PARTIAL_SUMS / DOUBLE_LANES };

/* The product of two floats is exact as a double, so fusing it changes nothing. The square of a
 * difference is not, and must be rounded as it is on a CPU that cannot fuse. */
INLINE void add_terms(Sums *sums, Measure measure, Doubles a, Doubles b) {
    sums->ab = measure == SQUARED_L2 ? sums->ab + (a - b) * (a - b) : add_product(sums->ab, a, b);
    if (measure != PRODUCTS) return;
    sums->aa = add_product(sums->aa, a, a);
    sums->bb = add_product(sums->bb, b, b);
}

INLINE void add_chains(Sums *sums, int chains, Measure measure, const float *a, const float *b) {
    UNROLL for (int chain = 0; chain < chains; chain++, a += DOUBLE_LANES, b += DOUBLE_LANES) {
        add_terms(&sums[chain], measure, load_widened(a), load_widened(b));
    }
}

INLINE Sums fold_chains(Sums *sums) {
    UNROLL for (int half = CHAINS / 2; half > 0; half /= 2) {
        UNROLL for (int chain = 0; chain < half; chain++) {
            sums[chain].ab += sums[chain + half].ab;
            sums[chain].aa += sums[chain + half].aa;
            sums[chain].bb += sums[chain + half].bb;
        }
    }
    return sums[0];
}

INLINE double fold_lanes(Doubles lanes) {
    double sums[DOUBLE_LANES];
    memcpy(sums, &lanes, sizeof sums);
    UNROLL for (int half = DOUBLE_LANES / 2; half > 0; half /= 2) {
        UNROLL for (int lane = 0; lane < half; lane++) sums[lane] += sums[lane + half];
    }
    return sums[0];
}

INLINE Products sum_terms(Measure measure, const float *a, const float *b, int dim) {
    Sums sums[CHAINS] = {0}, rest = {0};
    int i = 0;
    for (; i + PARTIAL_SUMS <= dim; i += PARTIAL_SUMS)
        add_chains(sums, CHAINS, measure, a + i, b + i);
    if (i + PARTIAL_SUMS / 2 <= dim) {
        add_chains(sums, CHAINS / 2, measure, a + i, b + i);
        i += PARTIAL_SUMS / 2;
    }
    for (; i < dim; i++) add_terms(&rest, measure, (Doubles){a[i]}, (Doubles){b[i]});
    Sums all = fold_chains(sums);
    return (Products){fold_lanes(all.ab) + rest.ab[0], fold_lanes(all.aa) + rest.aa[0],
                      fold_lanes(all.bb) + rest.bb[0]};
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
