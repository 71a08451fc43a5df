#include "kernel/tiles.h"
#include "kernel/loops/fours.h"

#include <math.h>

static const float SIX_BIT_MIDDLE = 1.5F; /* of the four levels that share six bits */

/* More than a norm can lose to the underflow of its squares. */
static const float UNDERFLOW_NORM = 1e-16F;

/* Unpacking */

typedef struct {
    float offset, step;
    Floats squares, products,
        dropped; /* sums: of the residual, with the centroid, of its lost bits */
} Unpacker;

INLINE void unpack_lanes(Unpacker *row, Ints levels, const float *centroid, uint8_t *out,
                         int count) {
    store_octets(out, levels >> 2);
    Floats residual = keep_first(row->offset + row->step * to_floats(levels >> 2), count);
    Floats dropped = keep_first(to_floats(levels & 3) - SIX_BIT_MIDDLE, count);
    row->squares += residual * residual;
    row->products += residual * load_floats(centroid);
    row->dropped += dropped * dropped;
}

static void unpack(Tile *tile, const Codes *codes, size_t first, const float *centroid) {
    int dim = tile->dim, half = (int)code_bytes(dim);
    size_t span = code_span(dim);
    for (int at = 0; at < tile->rows; at++) {
        size_t row = first + (size_t)at;
        const uint8_t *coarse = codes->coarse + row * (size_t)half,
                      *fine = codes->fine + row * (size_t)half;
        uint8_t *lows = tile->levels + (size_t)at * span, *highs = lows + span / 2;
        float step = codes->steps[row];
        Unpacker sums = {codes->offsets[row] + SIX_BIT_MIDDLE * step, .step = 4 * step};
        for (int i = 0; i < half; i += FLOAT_LANES) {
            Ints upper = load_octets(coarse + i), lower = load_octets(fine + i);
            unpack_lanes(&sums, low_levels(upper, lower), centroid + i, lows + i, half - i);
            unpack_lanes(&sums, high_levels(upper, lower), centroid + span / 2 + i, highs + i,
                         dim - half - i);
        }
        float square = sum_floats(sums.squares);
        tile->offsets[at] = sums.offset;
        tile->steps[at] = sums.step;
        tile->norms[at] = sqrtf(square) + UNDERFLOW_NORM;
        tile->errors[at] =
            step * (sqrtf(sum_floats(sums.dropped)) +
                    sqrtf((float)dim) * (float)(codes->errors[row] >> 16) * FINE_ERROR);
        tile->terms[at] = tile->dot ? 0 : square + 2 * sum_floats(sums.products);
    }
}

/* Screening */

INLINE Floats base_terms(bool dot, Floats query, Floats centroid) {
    return dot ? -query * centroid : (query - centroid) * (query - centroid);
}

static float base(const Tile *tile, const float *query, const float *centroid) {
    Floats sums[2] = {0};
    int dim = tile->dim, i = 0;
    for (; i + 2 * FLOAT_LANES <= dim; i += 2 * FLOAT_LANES) {
        UNROLL for (int part = 0; part < 2; part++) {
            int at = i + part * FLOAT_LANES;
            sums[part] +=
                base_terms(tile->dot, load_floats(query + at), load_floats(centroid + at));
        }
    }
    for (; i < dim; i++)
        sums[0][0] += base_terms(tile->dot, splat(query[i]), splat(centroid[i]))[0];
    return sum_floats(sums[0] + sums[1]);
}

/* The products of four rows' levels with each query's, partly summed. */
INLINE void multiply_four(const uint8_t *rows, const TileQuery *queries, int dim, Floats *out) {
    size_t span = code_span(dim), half = code_bytes(dim), i = 0;
    Ints sums[TILE_QUERIES][4] = {0};
    do {
        Bytes for_low[TILE_QUERIES], for_high[TILE_QUERIES];
        UNROLL for (int q = 0; q < TILE_QUERIES; q++) {
            for_low[q] = load_bytes(queries[q].quantised->levels + i);
            for_high[q] = load_bytes(queries[q].quantised->levels + span / 2 + i);
        }
        UNROLL for (size_t row = 0; row < 4; row++) {
            Bytes low = load_bytes(rows + row * span + i),
                  high = load_bytes(rows + row * span + span / 2 + i);
            UNROLL for (int q = 0; q < TILE_QUERIES; q++) {
                sums[q][row] =
                    add_nibble_products(sums[q][row], low, high, for_low[q], for_high[q]);
            }
        }
    } while ((i += SIMD_BYTES) < half);
    UNROLL for (int q = 0; q < TILE_QUERIES; q++) out[q] = fold_four(sums[q]);
}

/* A bit for each of FLOAT_LANES rows whose lower bound may be within the threshold. Whatever
 * overflows makes the slack infinite and the bound NaN, which passes. */
INLINE unsigned test_rows(const Tile *tile, int at, const TileQuery *query, Floats level_products) {
    const QuantisedQuery *quantised = query->quantised;
    float unit = (float)quantised->unit, length = (quantised->norm + quantised->error) * unit;
    Floats norm = load_floats(tile->norms + at), error = load_floats(tile->errors + at);
    Floats product = load_floats(tile->offsets + at) * (quantised->sum * unit) +
                     load_floats(tile->steps + at) * (unit * level_products) +
                     norm * (quantised->error * unit);
    Floats row_length = tile->centroid_norm + norm + error, lower, limit;
    if (tile->dot) {
        lower =
            query->base - product - rounding_slack(tile->dim) * (length * row_length) + 0 * product;
        limit = query->threshold + length * error;
    } else {
        Floats greatest = (length + row_length) * (length + row_length);
        lower = query->base + load_floats(tile->terms + at) - 2 * product -
                rounding_slack(tile->dim) * greatest;
        limit = (query->threshold + error) * (query->threshold + error);
    }
    return lanes_within(lower - UNDERFLOW_SLACK, limit, tile->rows - at);
}

static void screen(const Tile *tile, TileQuery queries[TILE_QUERIES]) {
    UNROLL for (int q = 0; q < TILE_QUERIES; q++) queries[q].count = 0;
    for (int at = 0; at < tile->rows; at += FLOAT_LANES) {
        Floats sums[TILE_QUERIES][FOURS], four[TILE_QUERIES];
        UNROLL for (int i = 0; i < FOURS; i++) {
            multiply_four(tile->levels + (size_t)(at + 4 * i) * code_span(tile->dim), queries,
                          tile->dim, four);
            UNROLL for (int q = 0; q < TILE_QUERIES; q++) sums[q][i] = four[q];
        }
        UNROLL for (int q = 0; q < TILE_QUERIES; q++) {
            TileQuery *query = &queries[q];
            for (unsigned near = test_rows(tile, at, query, fold_fours(sums[q])); near;
                 near &= near - 1)
                query->kept[query->count++] = (uint8_t)(at + __builtin_ctz(near));
        }
    }
}

const TileKernels KERNEL_NAME(tiles) = {unpack, base, screen};
