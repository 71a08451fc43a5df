/* Lower and upper bounds on a row's code distance, from its codes. */
#include "kernel/codes.h"
#include "kernel/loops/nibbles.h"

#include <math.h>

/* More than a product of a query with a tiny row can lose to underflow. */
static const float UNDERFLOW_SLACK = 1e-30F;

enum { PREFETCH_AHEAD = 4096 };

/* A bound on the relative rounding error of all the float32 arithmetic behind one bound. */
INLINE float rounding_slack(int dim) {
    return ((float)dim / 4 + 64) * 0x1p-22F;
}

/* The coarse stage. It works in float32, in the query's units. A row too large for that gets bounds
 * that are not finite, and one too small is covered by the slack. */

/* The dot products of the query's levels with the coarse values of four rows, partly summed. A load
 * may run into the next row, where it meets the zeros that pad the query. */
INLINE Floats dot_four(const QuantisedQuery *quantised, const uint8_t *rows, size_t bytes,
                       const uint8_t *ahead) {
    Ints sums[4] = {0};
    const int8_t *lows = quantised->levels, *highs = lows + code_span(quantised->dim) / 2;
    size_t i = 0;
    do {
        Bytes for_low = load_bytes(lows + i), for_high = load_bytes(highs + i);
        UNROLL for (size_t line = 0; line < 4 * (size_t)SIMD_BYTES; line += 64) {
            __builtin_prefetch(ahead + 4 * i + line);
        }
        UNROLL for (size_t row = 0; row < 4; row++) {
            Bytes packed = load_bytes(rows + row * bytes + i);
            sums[row] = add_nibble_products(sums[row], low_nibbles(packed), high_nibbles(packed),
                                            for_low, for_high);
        }
    } while ((i += SIMD_BYTES) < bytes);
    return add_neighbours(add_neighbours(to_floats(sums[0]), to_floats(sums[1]), 1),
                          add_neighbours(to_floats(sums[2]), to_floats(sums[3]), 1), 2);
}

/* The same for FLOAT_LANES rows of a run, one to a lane. */
INLINE Floats dot_rows(const QuantisedQuery *quantised, const Run *run, int at) {
    enum { FOURS = FLOAT_LANES / 4 };
    size_t bytes = code_bytes(quantised->dim), size = (size_t)run->count * bytes;
    const uint8_t *plane = run->codes->coarse + run->first * bytes;
    Floats sums[FOURS] = {0};
    UNROLL for (int i = 0; i < FOURS; i++) {
        if (at + 4 * i >= run->count) break;
        size_t offset = (size_t)(at + 4 * i) * bytes, ahead = offset + PREFETCH_AHEAD;
        sums[i] = dot_four(quantised, plane + offset, bytes,
                           ahead < size ? plane + ahead : run->next + (ahead - size));
    }
    UNROLL for (int width = 4; width < FLOAT_LANES; width *= 2) {
        int pairs = FLOAT_LANES / width / 2;
        UNROLL for (int i = 0; i < pairs; i++) {
            sums[i] = add_neighbours(sums[2 * i], sums[2 * i + 1], width);
        }
    }
    return sums[0];
}

typedef struct {
    Floats estimate; /* the decoded row's code distance: squared, or with `dot` less `base` */
    Floats norm, error;
} Coarse;

INLINE Coarse decode_coarse(const QuantisedQuery *quantised, const Run *run, int at) {
    const Codes *codes = run->codes;
    size_t row = run->first + (size_t)at;
    const void *factors[] = {codes->offsets, codes->steps, codes->norms, codes->errors};
    UNROLL for (int i = 0; i < 4; i++) {
        __builtin_prefetch((const float *)factors[i] + row + FACTORS_AHEAD);
    }
    Floats step = load_floats(codes->steps + row) * quantised->per_unit;
    Floats norm = load_floats(codes->norms + row) * quantised->per_unit;
    Floats offset = load_floats(codes->offsets + row) * quantised->per_unit + COARSE_MIDDLE * step;
    Floats fraction = to_floats((Ints)load_bytes(codes->errors + row) & 0xFFFF);
    Floats product = offset * quantised->sum + 16 * step * dot_rows(quantised, run, at);
    return (Coarse){
        .estimate = quantised->dot ? -product
                                   : quantised->norm * quantised->norm + norm * norm - 2 * product,
        .norm = norm,
        .error = step * fraction * (COARSE_ERROR * sqrtf((float)quantised->dim)),
    };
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

INLINE Floats fine_terms(bool dot, const float *query, Floats decoded, int count) {
    Floats lanes = load_floats(query);
    return keep_first(dot ? lanes * decoded : (lanes - decoded) * (lanes - decoded), count);
}

/* The squared distance, or the dot product, of the query and a row, in the query's units. */
INLINE float compare_fine(const QuantisedQuery *quantised, const Codes *codes, size_t row,
                          bool dot) {
    int dim = quantised->dim, half = (int)code_bytes(dim);
    const uint8_t *coarse = codes->coarse + row * (size_t)half;
    const uint8_t *fine = codes->fine + row * (size_t)half;
    float offset = codes->offsets[row] * quantised->per_unit,
          step = codes->steps[row] * quantised->per_unit;
    Floats lows = {0}, highs = {0};
    for (int i = 0; i < half; i += FLOAT_LANES) {
        Ints upper = load_octets(coarse + i), lower = load_octets(fine + i);
        Floats low = offset + step * to_floats(low_levels(upper, lower));
        Floats high = offset + step * to_floats(high_levels(upper, lower));
        lows += fine_terms(dot, quantised->scaled + i, low, half - i);
        highs += fine_terms(dot, quantised->scaled + code_span(dim) / 2 + i, high, dim - half - i);
    }
    return sum_floats(lows + highs);
}

static Bounds refine(const QuantisedQuery *quantised, const Codes *codes, size_t row) {
    float steps = codes->steps[row] * quantised->per_unit * sqrtf((float)quantised->dim);
    float error = steps * (float)(codes->errors[row] >> 16) * FINE_ERROR;
    float row_length = codes->norms[row] * quantised->per_unit +
                       steps * (float)(codes->errors[row] & 0xFFFF) * COARSE_ERROR;
    float length = quantised->norm + quantised->error, slack = rounding_slack(quantised->dim);
    if (quantised->dot)
        return ball_bounds(quantised, -compare_fine(quantised, codes, row, true),
                           slack * length * row_length + UNDERFLOW_SLACK, length * error);
    return ball_bounds(quantised, compare_fine(quantised, codes, row, false), 0,
                       likely_radius(quantised, (Floats){error})[0] +
                           slack * (length + row_length));
}

const BoundKernels KERNEL_NAME(bounds) = {prune, estimate_run, refine};
