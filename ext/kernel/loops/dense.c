#include "kernel/dense.h"
#include "kernel/simd.h"

#include <math.h>

/* A tile of the product stays in registers, and fills three quarters of them. */
enum {
    PANEL_VECTORS = PANEL / FLOAT_LANES,
    TILE_VECTORS = MAX(SIMD_REGISTERS / 8, PANEL_VECTORS),
    TILE_ROWS = SIMD_REGISTERS * 3 / 4 / TILE_VECTORS,
    TILE_PANELS = TILE_VECTORS / PANEL_VECTORS,
};

/* One row of several panels, `step` floats apart. */
INLINE void load_across(Floats *out, int vectors, const float *panels, size_t step) {
    UNROLL for (size_t v = 0; v < (size_t)vectors; v++) {
        out[v] = load_floats(panels + v / PANEL_VECTORS * step + v % PANEL_VECTORS * FLOAT_LANES);
    }
}

INLINE void multiply_tile(int height, int vectors, const float *rows, size_t depth,
                          const float *panels, size_t width, float *out) {
    size_t step = (depth + 1) * PANEL;
    Floats sums[TILE_ROWS][TILE_VECTORS], factors[TILE_VECTORS];
    UNROLL for (int r = 0; r < height; r++) load_across(sums[r], vectors, panels, step);
    for (size_t i = 0; i < depth; i++) {
        load_across(factors, vectors, panels += PANEL, step);
        UNROLL for (int r = 0; r < height; r++) {
            Floats value = splat(rows[(size_t)r * depth + i]);
            UNROLL for (int v = 0; v < vectors; v++) sums[r][v] += value * factors[v];
        }
    }
    UNROLL for (int r = 0; r < height; r++, out += width) {
        UNROLL for (int v = 0; v < vectors; v++)
            store_floats(out + (size_t)v * FLOAT_LANES, sums[r][v]);
    }
}

/* Covers as many columns as it can from `column` on, `span` panels at a time. */
INLINE size_t multiply_strips(int span, size_t column, Matrix rows, const float *panels,
                              size_t width, float *out) {
    size_t depth = (size_t)rows.dim, columns = (size_t)span * PANEL;
    for (; column + columns <= width; column += columns) {
        const float *strip = panels + panels_size(column, rows.dim);
        size_t r = 0;
        for (; r + TILE_ROWS <= rows.count; r += TILE_ROWS)
            multiply_tile(TILE_ROWS, span * PANEL_VECTORS, matrix_row(rows, r), depth, strip, width,
                          out + r * width + column);
        for (; r < rows.count; r++)
            multiply_tile(1, span * PANEL_VECTORS, matrix_row(rows, r), depth, strip, width,
                          out + r * width + column);
    }
    return column;
}

static void multiply(Matrix rows, const float *panels, size_t width, float *out) {
    size_t column = multiply_strips(TILE_PANELS, 0, rows, panels, width, out);
    if (TILE_PANELS > 2) column = multiply_strips(2, column, rows, panels, width, out);
    if (TILE_PANELS > 1) multiply_strips(1, column, rows, panels, width, out);
}

static float shift(const float *row, float scale, const float *origin, int dim, float *out) {
    Floats squares[2] = {0};
    int i = 0;
    while (i + 2 * FLOAT_LANES <= dim) {
        UNROLL for (int chain = 0; chain < 2; chain++, i += FLOAT_LANES) {
            Floats shifted = load_floats(row + i) * scale - load_floats(origin + i);
            store_floats(out + i, shifted);
            squares[chain] += shifted * shifted;
        }
    }
    float total = sum_floats(squares[0] + squares[1]);
    for (; i < dim; i++) {
        out[i] = row[i] * scale - origin[i];
        total += out[i] * out[i];
    }
    return total;
}

static Lowest lowest(const float *scores, size_t width) {
    Floats first = splat(INFINITY), second = first;
    Ints starts = {0};
    for (size_t i = 0; i < width; i += FLOAT_LANES) {
        Floats next = load_floats(scores + i);
        Ints lower = next < first;
        Floats loser = choose(lower, first, next);
        second = choose(loser < second, loser, second);
        first = choose(lower, next, first);
        starts = (lower & (int32_t)i) | (~lower & starts);
    }
    int best = 0;
    float least = first[0], runner_up = second[0];
    UNROLL for (int lane = 1; lane < FLOAT_LANES; lane++) {
        runner_up = MIN(runner_up, MIN(second[lane], MAX(least, first[lane])));
        best = first[lane] < least ? lane : best;
        least = MIN(least, first[lane]);
    }
    return (Lowest){least, runner_up, (uint32_t)(starts[best] + best)};
}

const DenseKernels KERNEL_NAME(dense) = {multiply, shift, lowest};
