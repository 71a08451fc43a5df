#include "kernel/doubles.h"
#include "kernel/simd.h"

/* A tile of the product fills half the registers. */
enum { TILE_ROWS = 4, TILE_VECTORS = SIMD_REGISTERS / 8, CHAINS = 4 };

INLINE Doubles load_doubles(const double *from) {
    Doubles lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

static double dot(const double *a, const double *b, size_t count) {
    Doubles sums[CHAINS] = {0};
    size_t i = 0;
    while (i + CHAINS * DOUBLE_LANES <= count) {
        UNROLL for (int chain = 0; chain < CHAINS; chain++, i += DOUBLE_LANES) {
            sums[chain] += load_doubles(a + i) * load_doubles(b + i);
        }
    }
    for (; i + DOUBLE_LANES <= count; i += DOUBLE_LANES)
        sums[0] += load_doubles(a + i) * load_doubles(b + i);
    Doubles lanes = sums[0] + sums[1] + (sums[2] + sums[3]);
    double total = 0;
    UNROLL for (int lane = 0; lane < DOUBLE_LANES; lane++) total += lanes[lane];
    for (; i < count; i++) total += a[i] * b[i];
    return total;
}

static void add_multiple(double *restrict to, double factor, const double *from, size_t count) {
    for (size_t i = 0; i < count; i++) to[i] += factor * from[i];
}

INLINE void add_tile(double *sums, const double *a, const double *b, size_t depth, size_t stride) {
    Doubles tile[TILE_ROWS][TILE_VECTORS];
    UNROLL for (size_t r = 0; r < TILE_ROWS; r++) {
        UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
            tile[r][v] = load_doubles(sums + r * stride + v * DOUBLE_LANES);
        }
    }
    for (size_t i = 0; i < depth; i++, a += stride, b += stride) {
        UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
            Doubles factors = load_doubles(b + v * DOUBLE_LANES);
            UNROLL for (size_t r = 0; r < TILE_ROWS; r++) tile[r][v] += a[r] * factors;
        }
    }
    UNROLL for (size_t r = 0; r < TILE_ROWS; r++) {
        UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
            Doubles lanes = tile[r][v];
            memcpy(sums + r * stride + v * DOUBLE_LANES, &lanes, sizeof lanes);
        }
    }
}

static void add_products(double *sums, const double *a, size_t width, const double *b, size_t depth,
                         size_t stride) {
    for (size_t row = 0; row < width; row += TILE_ROWS)
        for (size_t column = 0; column < STRIP; column += TILE_VECTORS * DOUBLE_LANES)
            add_tile(sums + row * stride + column, a + row, b + column, depth, stride);
}

const DoubleKernels KERNEL_NAME(doubles) = {dot, add_multiple, add_products};
