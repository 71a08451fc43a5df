/* What codes say about a row's reach. */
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
INLINE Floats dot_four(const Aim *aim, const uint8_t *rows, size_t bytes, const uint8_t *ahead) {
    Ints sums[4] = {0};
    const int8_t *lows = aim->levels, *highs = lows + code_span(aim->dim) / 2;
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
INLINE Floats dot_rows(const Aim *aim, const Run *run, int at) {
    enum { FOURS = FLOAT_LANES / 4 };
    size_t bytes = code_bytes(aim->dim), size = (size_t)run->count * bytes;
    const uint8_t *plane = run->codes->coarse + run->first * bytes;
    Floats sums[FOURS] = {0};
    UNROLL for (int i = 0; i < FOURS; i++) {
        if (at + 4 * i >= run->count) break;
        size_t offset = (size_t)(at + 4 * i) * bytes, ahead = offset + PREFETCH_AHEAD;
        sums[i] = dot_four(aim, plane + offset, bytes,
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
    Floats guess; /* the decoded row's reach; squared for a distance, less `base` for a product */
    Floats norm, error;
} Coarse;

INLINE Coarse decode_coarse(const Aim *aim, const Run *run, int at) {
    const Codes *codes = run->codes;
    size_t row = run->first + (size_t)at;
    const void *factors[] = {codes->offsets, codes->steps, codes->norms, codes->errors};
    UNROLL for (int i = 0; i < 4; i++) {
        __builtin_prefetch((const float *)factors[i] + row + FACTORS_AHEAD);
    }
    Floats step = load_floats(codes->steps + row) * aim->per_unit;
    Floats norm = load_floats(codes->norms + row) * aim->per_unit;
    Floats offset = load_floats(codes->offsets + row) * aim->per_unit + COARSE_MIDDLE * step;
    Floats fraction = to_floats((Ints)load_bytes(codes->errors + row) & 0xFFFF);
    Floats product = offset * aim->sum + 16 * step * dot_rows(aim, run, at);
    return (Coarse){
        .guess = aim->dot ? -product : aim->norm * aim->norm + norm * norm - 2 * product,
        .norm = norm,
        .error = step * fraction * (COARSE_ERROR * sqrtf((float)aim->dim)),
    };
}

/* The reach is within `radius` of the guess, itself known only within `slack`. */
typedef struct {
    Floats guess, slack, radius;
} Ball;

INLINE Floats doubted(const Aim *aim, Floats radius) {
    Floats share = aim->doubt + radius * (float)(aim->growth * aim->unit);
    return choose(share < 1, share * radius, radius);
}

INLINE Ball surround(const Aim *aim, Coarse row) {
    float length = aim->norm + aim->error, slack = rounding_slack(aim->dim);
    Floats row_length = row.norm + row.error;
    if (aim->dot) /* a guess that overflowed makes the slack NaN */
        return (Ball){row.guess, slack * length * row_length + UNDERFLOW_SLACK + 0 * row.guess,
                      length * row.error + aim->error * row.norm};
    return (Ball){row.guess, slack * (length + row_length) * (length + row_length),
                  doubted(aim, row.error + aim->error)};
}

/* From a product in the query's units to a reach. */
INLINE Bounds product_bounds(const Aim *aim, double middle, double radius) {
    double area = aim->unit * aim->unit;
    return (Bounds){aim->base - aim->base_slack + (middle - radius) * area,
                    aim->base + aim->base_slack + (middle + radius) * area};
}

INLINE Bounds ball_bounds(const Aim *aim, float guess, float slack, float radius) {
    if (!isfinite(guess + slack + radius)) return (Bounds){NAN, NAN};
    if (aim->dot) return product_bounds(aim, guess, (double)slack + radius);
    return (Bounds){(sqrtf(MAX(guess - slack, 0)) - radius) * aim->unit,
                    (sqrtf(guess + slack) + radius) * aim->unit};
}

static int sift(const Aim *shared, Run run, double limit, uint8_t *kept, Bounds *bounds) {
    const Aim aim = *shared; /* a copy cannot alias the output, so it stays in registers */
    const Codes codes = *run.codes;
    run.codes = &codes;
    if (aim.dot) limit = (limit - aim.base + aim.base_slack) / aim.unit;
    float scaled_limit = (float)(limit / aim.unit);
    int found = 0;
    for (int at = 0; at < run.count; at += FLOAT_LANES) {
        Ball ball = surround(&aim, decode_coarse(&aim, &run, at));
        Floats farthest = scaled_limit + ball.radius;
        unsigned near = lanes_within(ball.guess - ball.slack,
                                     aim.dot ? farthest : farthest * farthest, run.count - at);
        for (; near; near &= near - 1) {
            int lane = __builtin_ctz(near);
            kept[found] = (uint8_t)(at + lane);
            bounds[found++] =
                ball_bounds(&aim, ball.guess[lane], ball.slack[lane], ball.radius[lane]);
        }
    }
    return found;
}

static void estimate(const Aim *shared, Run run, float *estimates) {
    const Aim aim = *shared;
    for (int at = 0; at < run.count; at += FLOAT_LANES) {
        Coarse rows = decode_coarse(&aim, &run, at);
        /* An error at right angles to everything else still adds its square to a distance's. */
        store_floats(estimates + at, aim.dot ? rows.guess : rows.guess - rows.error * rows.error);
    }
}

/* The fine stage */

INLINE Floats fine_terms(bool dot, const float *query, Floats decoded, int count) {
    Floats lanes = load_floats(query);
    return keep_first(dot ? lanes * decoded : (lanes - decoded) * (lanes - decoded), count);
}

/* The squared distance, or the dot product, of the query and a row, in the query's units. */
INLINE float compare_fine(const Aim *aim, const Codes *codes, size_t row, bool dot) {
    int dim = aim->dim, half = (int)code_bytes(dim);
    const uint8_t *coarse = codes->coarse + row * (size_t)half;
    const uint8_t *fine = codes->fine + row * (size_t)half;
    float offset = codes->offsets[row] * aim->per_unit, step = codes->steps[row] * aim->per_unit;
    Floats lows = {0}, highs = {0};
    for (int i = 0; i < half; i += FLOAT_LANES) {
        Ints upper = load_octets(coarse + i), lower = load_octets(fine + i);
        Floats low = offset + step * to_floats(low_levels(upper, lower));
        Floats high = offset + step * to_floats(high_levels(upper, lower));
        lows += fine_terms(dot, aim->scaled + i, low, half - i);
        highs += fine_terms(dot, aim->scaled + code_span(dim) / 2 + i, high, dim - half - i);
    }
    return sum_floats(lows + highs);
}

static Bounds refine(const Aim *aim, const Codes *codes, size_t row) {
    float steps = codes->steps[row] * aim->per_unit * sqrtf((float)aim->dim);
    float error = steps * (float)(codes->errors[row] >> 16) * FINE_ERROR;
    float row_length = codes->norms[row] * aim->per_unit +
                       steps * (float)(codes->errors[row] & 0xFFFF) * COARSE_ERROR;
    float length = aim->norm + aim->error, slack = rounding_slack(aim->dim);
    if (aim->dot)
        return ball_bounds(aim, -compare_fine(aim, codes, row, true),
                           slack * length * row_length + UNDERFLOW_SLACK, length * error);
    return ball_bounds(aim, compare_fine(aim, codes, row, false), 0,
                       doubted(aim, (Floats){error})[0] + slack * (length + row_length));
}

const BoundKernels KERNEL_NAME(bounds) = {sift, estimate, refine};
