/* Every instruction set adds the same terms in the order that measure.h lays down, so all give the
 * same bits. The Makefile forbids the compiler to fuse multiplications here. */
#include "kernel/measure.h"
#include "kernel/simd.h"

typedef enum { DOT, SQUARED_L2, L1, PRODUCTS } Measure;

typedef struct {
    Doubles ab, aa, bb;
} Sums;

enum { CHAINS = PARTIAL_SUMS / DOUBLE_LANES };

INLINE Doubles magnitudes(Doubles lanes) {
    return (Doubles)((Words)lanes & ~(Words)(-(Doubles){0}));
}

/* The product of two floats is exact as a double, so fusing it changes nothing. The square of a
 * difference is not, and must be rounded first, as on a CPU that cannot fuse. It is then added as a
 * product with 1, because the units that add are busy and those that multiply are not. */
INLINE void add_terms(Sums *sums, Measure measure, Doubles a, Doubles b) {
    Doubles gap = measure == L1 ? magnitudes(a - b) : (a - b) * (a - b);
    sums->ab = measure == SQUARED_L2 || measure == L1 ? add_product(sums->ab, gap, 1 + (Doubles){0})
                                                      : add_product(sums->ab, a, b);
    if (measure != PRODUCTS) return;
    sums->aa = add_product(sums->aa, a, a);
    sums->bb = add_product(sums->bb, b, b);
}

INLINE void add_chains(Sums *sums, int chains, Measure measure, const float *a, const float *b) {
    UNROLL for (int chain = 0; chain < chains; chain++, a += DOUBLE_LANES, b += DOUBLE_LANES) {
        add_terms(&sums[chain], measure, load_widened(a), load_widened(b));
    }
}

/* Where halving adds partial sum `at`: going down from the last, each upper half onto its lower. */
INLINE int lower_partner(int at) {
    return at - (at >= 4 ? 4 : at >= 2 ? 2 : 1);
}

INLINE Sums fold_chains(Sums *sums) {
    UNROLL for (int chain = CHAINS - 1; chain > 0; chain--) {
        sums[lower_partner(chain)].ab += sums[chain].ab;
        sums[lower_partner(chain)].aa += sums[chain].aa;
        sums[lower_partner(chain)].bb += sums[chain].bb;
    }
    return sums[0];
}

INLINE double fold_lanes(Doubles lanes) {
    double sums[DOUBLE_LANES];
    UNROLL for (int lane = 0; lane < DOUBLE_LANES; lane++) sums[lane] = lanes[lane];
    UNROLL for (int lane = DOUBLE_LANES - 1; lane > 0; lane--) {
        sums[lower_partner(lane)] += sums[lane];
    }
    return sums[0];
}

INLINE Products sum_terms(Measure measure, const float *a, const float *b, int dim) {
    Sums sums[CHAINS], rest = {0};
    UNROLL for (int chain = 0; chain < CHAINS; chain++) sums[chain] = rest; /* not by memset */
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

static double l1(const float *a, const float *b, int dim) {
    return sum_terms(L1, a, b, dim).ab;
}

static Products products(const float *a, const float *b, int dim) {
    return sum_terms(PRODUCTS, a, b, dim);
}

const MeasureKernels KERNEL_NAME(measure) = {dot, squared_l2, l1, products};
