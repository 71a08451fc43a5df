/* Lower and upper bounds on a row's code distance, from its codes. */
#include "kernel/codes.h"
#include "kernel/loops/fours.h"

#include <math.h>

/* The coarse stage. It works in float32, in the query's units. A row too large for that gets bounds
 * that are not finite, and one too small is covered by the slack. */

/* The dot products of the query's levels with the coarse values of four rows, partly summed. A load
 * may run into the next row, where it meets the zeros that pad the query. */
INLINE Floats dot_four(const QuantisedQuery *quantised, Four four) {
    Ints sums[4] = {0};
    const int8_t *lows = quantised->levels, *highs = lows + code_span(quantised->dim) / 2;
    size_t i = 0;
    do {
        Bytes for_low = load_bytes(lows + i), for_high = load_bytes(highs + i);
        prefetch_four(four, i);
        UNROLL for (size_t row = 0; row < 4; row++) {
            Bytes packed = load_row(four, row, i);
            sums[row] = add_nibble_products(sums[row], low_nibbles(packed), high_nibbles(packed),
                                            for_low, for_high);
        }
    } while ((i += SIMD_BYTES) < four.bytes);
    return fold_four(sums);
}

/* The same for FLOAT_LANES rows of a run, one to a lane. */
INLINE Floats dot_rows(const QuantisedQuery *quantised, const Run *run, int at) {
    Plane plane = coarse_plane(run, quantised->dim);
    Floats sums[FOURS] = {0};
    UNROLL for (int i = 0; i < FOURS; i++) {
        if (at + 4 * i < plane.count) sums[i] = dot_four(quantised, four_at(plane, at + 4 * i));
    }
    return fold_fours(sums);
}

typedef struct {
    Floats estimate; /* the decoded row's code distance: squared, or with `dot` less `base` */
    Floats norm, error;
} Coarse;

INLINE Coarse decode_coarse(const QuantisedQuery *quantised, const Run *run, int at) {
    Factors rows = load_factors(quantised, run->codes, run->first + (size_t)at);
    Floats product = rows.offset * quantised->sum + rows.stride * dot_rows(quantised, run, at);
    Floats squares = quantised->norm * quantised->norm + rows.norm * rows.norm;
    return (Coarse){quantised->dot ? -product : squares - 2 * product, rows.norm, rows.error};
}

/* The code distance is within `radius` of the estimate, itself known only within `slack`. */
typedef struct {
    Floats estimate, slack, radius;
} Ball;

INLINE Floats likely_radius(const QuantisedQuery *quantised, Floats radius) {
    Floats share =
        quantised->error_share + radius * (float)(quantised->share_per_radius * quantised->unit);
    return choose(share < 1, share * radius, radius);
}

INLINE Ball surround(const QuantisedQuery *quantised, Coarse row) {
    float length = quantised->norm + quantised->error, slack = rounding_slack(quantised->dim);
    Floats row_length = row.norm + row.error;
    if (quantised->dot) /* an estimate that overflowed makes the slack NaN */
        return (Ball){row.estimate,
                      slack * length * row_length + UNDERFLOW_SLACK + 0 * row.estimate,
                      length * row.error + quantised->error * row.norm};
    return (Ball){row.estimate, slack * (length + row_length) * (length + row_length),
                  likely_radius(quantised, row.error + quantised->error)};
}

/* From a product in the query's units to a code distance. */
INLINE Bounds product_bounds(const QuantisedQuery *quantised, double middle, double radius) {
    double area = quantised->unit * quantised->unit;
    return (Bounds){quantised->base - quantised->base_slack + (middle - radius) * area,
                    quantised->base + quantised->base_slack + (middle + radius) * area};
}

INLINE Bounds ball_bounds(const QuantisedQuery *quantised, float estimate, float slack,
                          float radius) {
    if (!isfinite(estimate + slack + radius)) return (Bounds){NAN, NAN};
    if (quantised->dot) return product_bounds(quantised, estimate, (double)slack + radius);
    return (Bounds){(sqrtf(MAX(estimate - slack, 0)) - radius) * quantised->unit,
                    (sqrtf(estimate + slack) + radius) * quantised->unit};
}

static int prune(const QuantisedQuery *shared, Run run, double limit, uint8_t *kept,
                 Bounds *bounds) {
    const QuantisedQuery quantised =
        *shared; /* a copy cannot alias the output, so it stays in registers */
    const Codes codes = *run.codes;
    run.codes = &codes;
    if (quantised.dot) limit = (limit - quantised.base + quantised.base_slack) / quantised.unit;
    float scaled_limit = (float)(limit / quantised.unit);
    int found = 0;
    for (int at = 0; at < run.count; at += FLOAT_LANES) {
        Ball ball = surround(&quantised, decode_coarse(&quantised, &run, at));
        Floats farthest = scaled_limit + ball.radius;
        unsigned near =
            lanes_within(ball.estimate - ball.slack, quantised.dot ? farthest : farthest * farthest,
                         run.count - at);
        for (; near; near &= near - 1) {
            int lane = __builtin_ctz(near);
            kept[found] = (uint8_t)(at + lane);
            bounds[found++] =
                ball_bounds(&quantised, ball.estimate[lane], ball.slack[lane], ball.radius[lane]);
        }
    }
    return found;
}

static void estimate_run(const QuantisedQuery *shared, Run run, float *estimates) {
    const QuantisedQuery quantised = *shared;
    for (int at = 0; at < run.count; at += FLOAT_LANES) {
        Coarse rows = decode_coarse(&quantised, &run, at);
        /* An error at right angles to everything else still adds its square to a distance's. */
        store_floats(estimates + at,
                     quantised.dot ? rows.estimate : rows.estimate - rows.error * rows.error);
    }
}

/* The fine stage */

typedef enum { PRODUCTS, SQUARES, MAGNITUDES } Terms;

INLINE Floats fine_terms(Terms terms, const float *query, Floats decoded, int count) {
    Floats lanes = load_floats(query), gap = lanes - decoded;
    if (terms == PRODUCTS) return keep_first(lanes * decoded, count);
    return keep_first(terms == SQUARES ? gap * gap : absolute(gap), count);
}

typedef struct {
    const uint8_t *coarse, *fine;
    const float *for_low, *for_high; /* the halves of the query */
    float offset, step;
    Floats lows, highs; /* the sums so far */
} FineRow;

INLINE void add_fine_terms(FineRow *row, Terms terms, int at, int lows, int highs) {
    Ints upper = load_octets(row->coarse + at), lower = load_octets(row->fine + at);
    Floats low = row->offset + row->step * to_floats(low_levels(upper, lower));
    Floats high = row->offset + row->step * to_floats(high_levels(upper, lower));
    row->lows += fine_terms(terms, row->for_low + at, low, lows);
    row->highs += fine_terms(terms, row->for_high + at, high, highs);
}

/* The dot product, the squared distance or the L1 distance of the query and a row, in the query's
 * units. */
INLINE float compare_fine(const QuantisedQuery *quantised, const Codes *codes, size_t row,
                          Terms terms) {
    int dim = quantised->dim, half = (int)code_bytes(dim), i = 0;
    FineRow sums = {.coarse = codes->coarse + row * (size_t)half,
                    .fine = codes->fine + row * (size_t)half,
                    .for_low = quantised->scaled,
                    .for_high = quantised->scaled + code_span(dim) / 2,
                    .offset = codes->offsets[row] * quantised->per_unit,
                    .step = codes->steps[row] * quantised->per_unit};
    for (; i + FLOAT_LANES <= dim - half; i += FLOAT_LANES)
        add_fine_terms(&sums, terms, i, FLOAT_LANES, FLOAT_LANES);
    if (i < half) add_fine_terms(&sums, terms, i, half - i, dim - half - i);
    return sum_floats(sums.lows + sums.highs);
}

INLINE Bounds l1_bounds(const QuantisedQuery *quantised, float estimate, float error) {
    double radius = error * sqrtf((float)quantised->dim);
    if (!isfinite(estimate + radius)) return (Bounds){NAN, NAN};
    return (Bounds){(estimate - radius) * quantised->unit, (estimate + radius) * quantised->unit};
}

static Bounds refine(const QuantisedQuery *quantised, const Codes *codes, size_t row) {
    float steps = codes->steps[row] * quantised->per_unit * sqrtf((float)quantised->dim);
    float error = steps * (float)(codes->errors[row] >> 16) * FINE_ERROR;
    float row_length = codes->norms[row] * quantised->per_unit +
                       steps * (float)(codes->errors[row] & 0xFFFF) * COARSE_ERROR;
    float length = quantised->norm + quantised->error, slack = rounding_slack(quantised->dim);
    if (quantised->dot)
        return ball_bounds(quantised, -compare_fine(quantised, codes, row, PRODUCTS),
                           slack * length * row_length + UNDERFLOW_SLACK, length * error);
    if (quantised->l1)
        return l1_bounds(quantised, compare_fine(quantised, codes, row, MAGNITUDES),
                         error + slack * (length + row_length));
    return ball_bounds(quantised, compare_fine(quantised, codes, row, SQUARES), 0,
                       likely_radius(quantised, (Floats){error})[0] +
                           slack * (length + row_length));
}

const BoundKernels KERNEL_NAME(bounds) = {prune, estimate_run, refine};
