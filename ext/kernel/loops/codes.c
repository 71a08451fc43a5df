#include "kernel/codes.h"
#include "kernel/kernel.h"
#include "kernel/simd.h"

#include <math.h>

static const float COARSE_MIDDLE = 7.5F; /* of the 16 levels that share a coarse value */
static const float ROUNDER = 0x1.8p23F;  /* adding it rounds a small float to an integer */
static const double COARSE_ERROR = 8.1 / 65535,
                    FINE_ERROR = 0.51 / 65535; /* per step, per root dim */

enum { PREFETCH_AHEAD = 2048 };

/* A bound on the relative rounding error of all the float32 arithmetic behind one bound. */
INLINE double rounding_slack(int dim) {
    return (dim / 4.0 + 64) * 0x1p-22;
}

INLINE Floats to_floats(Ints lanes) {
    return __builtin_convertvector(lanes, Floats);
}

INLINE Ints to_ints(Floats lanes) {
    return __builtin_convertvector(lanes, Ints);
}

INLINE Floats nearest_integers(Floats lanes) {
    return (lanes + ROUNDER) - ROUNDER;
}

INLINE Floats keep_first(Floats lanes, int count) {
    static const float ORDINALS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (Floats)((load_floats(ORDINALS) < (float)count) & (Ints)lanes);
}

INLINE float greatest_lane(Floats lanes) {
    float values[FLOAT_LANES];
    store_floats(values, lanes);
    UNROLL for (int width = FLOAT_LANES / 2; width > 0; width /= 2) {
        for (int i = 0; i < width; i++) values[i] = MAX(values[i], values[i + width]);
    }
    return values[0];
}

typedef struct {
    float least, greatest;
} Range;

/* Writes vector - centre, and widens `range` to hold it. */
INLINE void subtract(float *out, const float *vector, const float *centre, int count,
                     Range *range) {
    Floats below = splat(-range->least), above = splat(range->greatest);
    for (int i = 0; count >= FLOAT_LANES && i < count; i += FLOAT_LANES) {
        int at = MIN(i, count - FLOAT_LANES); /* the last lanes overlap the ones before */
        Floats lanes = load_floats(vector + at);
        if (centre) lanes -= load_floats(centre + at);
        store_floats(out + at, lanes);
        below = choose(-lanes > below, -lanes, below);
        above = choose(lanes > above, lanes, above);
    }
    *range = (Range){-greatest_lane(below), greatest_lane(above)};
    for (int i = 0; count < FLOAT_LANES && i < count; i++) {
        out[i] = vector[i] - (centre ? centre[i] : 0);
        *range = (Range){MIN(range->least, out[i]), MAX(range->greatest, out[i])};
    }
}

/* Writes the residual as two halves, the way that codes pair the elements. */
INLINE Range take_residual(float *halves, const float *vector, const float *centre, int dim) {
    int half = (int)code_bytes(dim);
    Range range = {INFINITY, -INFINITY};
    subtract(halves, vector, centre, half, &range);
    subtract(halves + code_span(dim) / 2, vector + half, centre ? centre + half : NULL, dim - half,
             &range);
    return range;
}

/* Encoding */

typedef struct {
    float least, per_step, origin;         /* origin: the least element, in steps */
    Floats coarse_error, fine_error, norm; /* sums of squares, in steps */
} Encoder;

INLINE Ints to_levels(Encoder *encoder, const float *residual, int count) {
    Floats exact = keep_first((load_floats(residual) - encoder->least) * encoder->per_step, count);
    Floats fine = nearest_integers(exact);
    Ints levels = to_ints(fine);
    Floats coarse = to_floats(levels & 0xF0) + COARSE_MIDDLE;
    Floats miss = keep_first(exact - coarse, count);
    Floats decoded = keep_first(coarse + encoder->origin, count);
    encoder->fine_error += (exact - fine) * (exact - fine);
    encoder->coarse_error += miss * miss;
    encoder->norm += decoded * decoded;
    return levels;
}

INLINE void store_some_octets(uint8_t *to, Ints lanes, int count) {
    uint8_t all[FLOAT_LANES];
    store_octets(count >= FLOAT_LANES ? to : all, lanes);
    if (count < FLOAT_LANES) memcpy(to, all, (size_t)count);
}

INLINE uint32_t error_fraction(Floats squares, double unit, int dim) {
    return (uint32_t)ceil(sqrt((double)sum_floats(squares) / dim) / unit);
}

static void encode(const Codes *codes, size_t row, const float *vector, const float *centre,
                   int dim, float *work) {
    int half = (int)code_bytes(dim);
    uint8_t *coarse = codes->coarse + row * (size_t)half, *fine = codes->fine + row * (size_t)half;
    Range range = take_residual(work, vector, centre, dim);
    float step = (range.greatest - range.least) / 255;
    bool flat = range.greatest == range.least;
    codes->offsets[row] = range.least;
    codes->steps[row] = flat ? 0 : NAN;
    codes->norms[row] = fabsf(range.least) * sqrtf((float)dim);
    codes->errors[row] = 0;
    if (!isnormal(step)) {
        memset(coarse, 0, (size_t)half);
        memset(fine, 0, (size_t)half);
        if (!isnormal(codes->norms[row]) && range.least != 0) codes->steps[row] = NAN;
        return;
    }
    Encoder encoder = {.least = range.least, .per_step = 1 / step, .origin = range.least / step};
    for (int i = 0; i < half; i += FLOAT_LANES) {
        Ints low = to_levels(&encoder, work + i, half - i);
        Ints high = to_levels(&encoder, work + code_span(dim) / 2 + i, dim - half - i);
        store_some_octets(coarse + i, low >> 4 | (high & 0xF0), half - i);
        store_some_octets(fine + i, (low & 0x0F) | high << 4, half - i);
    }
    codes->norms[row] = step * sqrtf(sum_floats(encoder.norm));
    codes->steps[row] = isnormal(codes->norms[row]) ? step : NAN;
    codes->errors[row] = error_fraction(encoder.coarse_error, COARSE_ERROR, dim) |
                         error_fraction(encoder.fine_error, FINE_ERROR, dim) << 16;
}

/* Aiming */

static void aim_at(Aim *aim, const float *query, const float *centre) {
    int dim = aim->dim;
    Range range = aim->dot ? take_residual(aim->scaled, query, NULL, dim)
                           : take_residual(aim->scaled, query, centre, dim);
    float greatest = MAX(MAX(range.greatest, -range.least), 1e-30F), per_unit = 127 / greatest;
    if (isinf(greatest)) { /* the subtraction overflowed, so nothing can be bounded */
        aim->unit = aim->error = NAN;
        return;
    }
    Floats squares = {0}, misses = {0}, sum = {0};
    for (size_t i = 0; i < code_span(dim); i += FLOAT_LANES) {
        Floats exact = load_floats(aim->scaled + i) * per_unit, level = nearest_integers(exact);
        store_floats(aim->scaled + i, exact);
        store_octets((uint8_t *)aim->levels + i, to_ints(level));
        sum += level;
        squares += level * level;
        misses += (exact - level) * (exact - level);
    }
    aim->unit = 1 / (double)per_unit;
    aim->sum = aim->unit * sum_floats(sum);
    aim->norm = aim->unit * sqrtf(sum_floats(squares));
    aim->error = aim->unit * sqrtf(sum_floats(misses));
    if (!aim->dot) return;
    Products products = kernels.measure->products(query, centre, dim);
    aim->base = -products.ab;
    aim->base_slack = (dim + 8) * 0x1p-51 * sqrt(products.aa * products.bb);
}

/* The coarse stage */

INLINE Bytes load_bytes(const void *from) {
    Bytes lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

/* The integer dot products of the query's levels with the coarse values of four rows. A load may
 * run into the next row, where it meets the zeros that pad the query. */
INLINE FourInts dot_four(const Aim *aim, const uint8_t *const rows[4], size_t bytes) {
    Ints sums[4] = {0};
    const int8_t *low_levels = aim->levels, *high_levels = low_levels + code_span(aim->dim) / 2;
    for (size_t i = 0; i < bytes; i += SIMD_BYTES) {
        Bytes for_low = load_bytes(low_levels + i), for_high = load_bytes(high_levels + i);
        UNROLL for (int line = 0; line < 4 * SIMD_BYTES; line += 64) {
            __builtin_prefetch(rows[0] + PREFETCH_AHEAD + 4 * i + line);
        }
        UNROLL for (int row = 0; row < 4; row++) {
            Bytes packed = load_bytes(rows[row] + i);
            Bytes low = packed & 0x0F, high = (Bytes)((Shorts)packed >> 4) & 0x0F;
            sums[row] = add_nibble_products(sums[row], low, high, for_low, for_high);
        }
    }
    return sum_four(sums);
}

static void dot_rows(const Aim *aim, const Codes *codes, size_t first, int count, int32_t *dots) {
    size_t bytes = code_bytes(aim->dim);
    const uint8_t *plane = codes->coarse + first * bytes;
    for (int i = 0; i < count; i += 4) {
        const uint8_t *rows[4];
        UNROLL for (int j = 0; j < 4; j++) rows[j] = plane + (size_t)MIN(i + j, count - 1) * bytes;
        FourInts four = dot_four(aim, rows, bytes);
        memcpy(dots + i, &four, sizeof four);
    }
    memset(dots + count, 0, DOUBLE_LANES * sizeof *dots);
}

INLINE HalfInts load_half_ints(const void *from) {
    HalfInts lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

typedef struct {
    Doubles guess; /* the decoded row's reach, squared if it is a distance */
    Doubles norm, error;
} Coarse;

INLINE Coarse decode_coarse(const Aim *aim, const Codes *codes, size_t row, const int32_t *dots) {
    Doubles step = load_widened(codes->steps + row), norm = load_widened(codes->norms + row);
    Doubles offset = load_widened(codes->offsets + row) + (double)COARSE_MIDDLE * step;
    Doubles product =
        offset * aim->sum + step * widen_ints(load_half_ints(dots)) * (16 * aim->unit);
    Doubles fraction = widen_ints(load_half_ints(codes->errors + row) & 0xFFFF);
    return (Coarse){
        .guess = aim->dot ? aim->base - product : aim->norm * aim->norm + norm * norm - 2 * product,
        .norm = norm,
        .error = step * fraction * (COARSE_ERROR * sqrt(aim->dim)),
    };
}

/* The bounds are `middle` less and plus `radius`. */
typedef struct {
    Doubles middle, radius;
} Ball;

INLINE Ball bound_product(const Aim *aim, Coarse row) {
    double length = aim->norm + aim->error;
    Doubles slack = rounding_slack(aim->dim) * length * (row.norm + row.error) + aim->base_slack;
    return (Ball){row.guess, length * row.error + aim->error * row.norm + slack};
}

INLINE Doubles doubted(const Aim *aim, Doubles radius) {
    return radius * -greater_doubles(-aim->doubt - radius * aim->growth, (Doubles){0} - 1);
}

/* The guess is a difference of squares, so its rounding is allowed for before the root is taken. */
INLINE Ball bound_distance(const Aim *aim, Coarse row, double side) {
    Doubles radius = row.error + aim->error, span = aim->norm + row.norm + radius;
    Doubles square = row.guess + side * rounding_slack(aim->dim) * span * span;
    return (Ball){root_doubles(greater_doubles(square, (Doubles){0})), doubted(aim, radius)};
}

INLINE Doubles bound_coarse(const Aim *aim, Coarse row, double side) {
    Ball ball = aim->dot ? bound_product(aim, row) : bound_distance(aim, row, side);
    return ball.middle + side * ball.radius;
}

static int sift(const Aim *shared, const Codes *codes, size_t first, int count, double limit,
                uint8_t *kept, Bounds *bounds) {
    const Aim aim = *shared; /* a copy cannot alias the output, so it stays in registers */
    int32_t dots[MAX_SIFT + DOUBLE_LANES];
    dot_rows(&aim, codes, first, count, dots);
    int found = 0;
    for (int i = 0; i < count; i += DOUBLE_LANES) {
        Coarse rows = decode_coarse(&aim, codes, first + (size_t)i, dots + i);
        Doubles lower = bound_coarse(&aim, rows, -1);
        unsigned near = ~lanes_above(lower, limit) & ((1U << MIN(count - i, DOUBLE_LANES)) - 1);
        if (!near) continue;
        Doubles upper = bound_coarse(&aim, rows, +1);
        for (; near; near &= near - 1) {
            int lane = __builtin_ctz(near);
            kept[found] = (uint8_t)(i + lane);
            bounds[found++] = (Bounds){lower[lane], upper[lane]};
        }
    }
    return found;
}

static void estimate(const Aim *shared, const Codes *codes, size_t first, int count,
                     double *estimates) {
    const Aim aim = *shared;
    int32_t dots[MAX_SIFT + DOUBLE_LANES];
    dot_rows(&aim, codes, first, count, dots);
    for (int i = 0; i < count; i += DOUBLE_LANES) {
        Coarse rows = decode_coarse(&aim, codes, first + (size_t)i, dots + i);
        /* An error at right angles to everything else still adds its square to a distance's. */
        if (!aim.dot) rows.guess -= rows.error * rows.error;
        memcpy(estimates + i, &rows.guess, sizeof rows.guess);
    }
}

/* The fine stage */

INLINE Floats fine_terms(bool dot, const float *query, Floats decoded, int count) {
    Floats lanes = load_floats(query);
    return keep_first(dot ? lanes * decoded : (lanes - decoded) * (lanes - decoded), count);
}

/* The squared distance, or the dot product, of the scaled query and a row decoded in `unit`s. */
INLINE double compare_fine(const Aim *aim, const Codes *codes, size_t row, bool dot, double unit) {
    int dim = aim->dim, half = (int)code_bytes(dim);
    const uint8_t *coarse = codes->coarse + row * (size_t)half;
    const uint8_t *fine = codes->fine + row * (size_t)half;
    float offset = (float)(codes->offsets[row] / unit), step = (float)(codes->steps[row] / unit);
    Floats lows = {0}, highs = {0};
    for (int i = 0; i < half; i += FLOAT_LANES) {
        Ints upper = load_octets(coarse + i), lower = load_octets(fine + i);
        Floats low = offset + step * to_floats((upper & 0x0F) << 4 | (lower & 0x0F));
        Floats high = offset + step * to_floats((upper & 0xF0) | lower >> 4);
        lows += fine_terms(dot, aim->scaled + i, low, half - i);
        highs += fine_terms(dot, aim->scaled + code_span(dim) / 2 + i, high, dim - half - i);
    }
    return sum_floats(lows + highs);
}

static Bounds refine(const Aim *aim, const Codes *codes, size_t row) {
    double steps = codes->steps[row] * sqrt(aim->dim), slack = rounding_slack(aim->dim);
    double error = steps * (codes->errors[row] >> 16) * FINE_ERROR;
    double row_length = codes->norms[row] + steps * (codes->errors[row] & 0xFFFF) * COARSE_ERROR;
    double length = aim->norm + aim->error, middle, radius;
    if (aim->dot) {
        middle =
            aim->base - compare_fine(aim, codes, row, true, row_length) * row_length * aim->unit;
        radius = length * (error + slack * row_length) + aim->base_slack;
    } else {
        middle = sqrt(compare_fine(aim, codes, row, false, aim->unit)) * aim->unit;
        radius = doubted(aim, (Doubles){error})[0] + slack * (length + row_length);
    }
    if (!isfinite(middle)) return (Bounds){NAN, NAN};
    return (Bounds){middle - radius, middle + radius};
}

const CodeKernels KERNEL_NAME(codes) = {encode, aim_at, sift, estimate, refine};
