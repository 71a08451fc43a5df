#include "search/router.h"

#include "base/half.h"
#include "kernel/kernel.h"
#include "search/centring.h"

#include <math.h>

/* Gaps are sorted only as finely as their exponent and five more bits. */
enum { BUCKET_SHIFT = 23 - 5, BUCKETS = 256 << 5 };

/* The codes suffice if all but one list in so many have an error within a share of their spread. */
enum { TOLERATED_LISTS = 16 };
static const float TOLERATED_ERROR = 0.4F;

Chunk *router_encode(Matrix centres, const float *spreads, Error *error) {
    float *middle = allocate((size_t)centres.dim, sizeof *middle, error);
    double *widened = allocate(centres.count, sizeof *widened, error);
    Chunk *router = NULL;
    if (middle && widened && centre_at_mean(centres, middle, error)) {
        centre_drop_if_useless(centres, middle);
        for (size_t i = 0; i < centres.count; i++) widened[i] = spreads[i];
        router = chunk_encode(centres, (const void *)widened, middle, error);
    }
    free(middle);
    free(widened);
    return router;
}

static float stored_spread(const Chunk *stored, size_t list) {
    double spread;
    memcpy(&spread, &stored->rowids[list], sizeof spread);
    return (float)spread;
}

/* A list of one row, or of equal ones, has no spread to compare with. */
bool router_codes_suffice(const Chunk *stored) {
    size_t judged = 0, blurred = 0;
    for (size_t i = 0; i < stored->rows; i++) {
        float spread = stored_spread(stored, i);
        float error = code_coarse_error(&stored->codes, i, stored->dim);
        judged += spread > 0;
        blurred += spread > 0 && !(error <= TOLERATED_ERROR * spread);
    }
    return blurred * TOLERATED_LISTS < judged;
}

/* Floats that are not negative sort as their bits do, so each bit of the median is found in turn.
 */
float median_spread(const float *values, size_t count) {
    size_t zeros = 0;
    for (size_t i = 0; i < count; i++) zeros += values[i] == 0;
    uint32_t median = 0;
    for (uint32_t bit = 1U << 30; bit >> BUCKET_SHIFT; bit >>= 1) {
        size_t below = 0;
        for (size_t i = 0; i < count; i++) below += float_bits(values[i]) < (median | bit);
        if (2 * below < count + zeros) median |= bit;
    }
    return float_from_bits(median);
}

Router *router_new(const Chunk *stored, const float *centres, Error *error) {
    size_t lists = stored->rows, floats = centres ? lists * (size_t)stored->dim : 0;
    size_t codes_size = round_up(chunk_memory(stored->dim, lists, false), sizeof(float));
    size_t memory = sizeof(Router) + codes_size + (lists + floats) * sizeof(float);
    Router *router = allocate(1, memory, error);
    if (!router) return NULL;
    Chunk *codes = chunk_place(router + 1, stored->dim, lists, false);
    memcpy(codes->centre, stored->centre, (size_t)stored->dim * sizeof(float));
    chunk_copy_rows(codes, 0, stored, 0, lists);
    float *spreads = (float *)codes + codes_size / sizeof(float);
    for (size_t i = 0; i < lists; i++) spreads[i] = stored_spread(stored, i);
    if (centres) centres = memcpy(spreads + lists, centres, floats * sizeof(float));
    *router =
        (Router){{.memory = memory}, lists, codes, centres, spreads, median_spread(spreads, lists)};
    return router;
}

/* The squared distance of each centre, or minus its dot product, less a constant. */
static void measure_centres(const Router *router, const Aim *aim, const float *query,
                            float *scores) {
    Matrix centres = {router->centres, router->lists, aim->dim};
    double scale = (double)aim->per_unit * aim->per_unit;
    for (size_t i = 0; i < centres.count; i++) {
        const float *centre = matrix_row(centres, i);
        double score = aim->dot ? -kernels.measure->dot(query, centre, aim->dim) - aim->base
                                : kernels.measure->squared_l2(query, centre, aim->dim);
        scores[i] = (float)(score * scale);
    }
}

/* In the aim's units. A wide list's rows are mostly farther than its centre, but its best dot
 * product is higher. */
static void score_lists(const Router *router, Aim *aim, const float *query, float *scores) {
    aim->least_unit = aim->dot ? 0 : router->median_spread * 0x1p-32F;
    kernels.codes->aim(aim, query, router->codes->centre);
    aim->least_unit = 0;
    if (router->centres) measure_centres(router, aim, query, scores);
    for (size_t first = 0; !router->centres && first < router->lists; first += MAX_SIFT)
        kernels.bounds->estimate(aim, chunk_run(router->codes, first, NULL), scores + first);
    float linear = aim->dot ? -3 * aim->norm / sqrtf((float)aim->dim) : 0;
    float square = aim->dot ? 0 : 0.5F, per_unit = aim->per_unit;
    for (size_t i = 0; i < router->lists; i++) {
        float spread = router->spreads[i] * per_unit;
        scores[i] += spread * (linear + square * spread);
    }
}

/* Maps floats to integers in the same order, on which the compiler can vectorize a minimum. */
static int32_t ordinal(int32_t bits) {
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

/* Turns scores into gaps from the best. A score that is not finite, for a centre that could not be
 * coded, has no gap. */
static void measure_gaps(float *scores, size_t count) {
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = pick_bits(fabsf(scores[i]) < 1e37F, float_bits(scores[i]), INT32_MAX);
        least = MIN(least, ordinal((int32_t)bits));
    }
    float best = float_from_bits((uint32_t)ordinal(least));
    for (size_t i = 0; i < count; i++)
        scores[i] = float_from_bits(
            pick_bits(fabsf(scores[i]) < 1e37F, float_bits(fabsf(scores[i] - best)), 0));
}

/* A counting sort, over the buckets from the least gap above zero to the greatest. */
static void sort_lists(Route *route) {
    uint32_t starts[BUCKETS + 1], least = BUCKETS, greatest = 0;
    uint32_t *buckets = route->lists + route->count;
    size_t count = route->count;
    for (size_t i = 0; i < count; i++) {
        buckets[i] = float_bits(route->gaps[i]) >> BUCKET_SHIFT;
        least = MIN(least, buckets[i] - 1); /* zero wraps around, and so does not count */
        greatest = MAX(greatest, buckets[i]);
    }
    least = MIN(least, greatest);
    memset(starts + least, 0, (greatest - least + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) buckets[i] = MAX(buckets[i], least);
    for (size_t i = 0; i < count; i++) starts[buckets[i] + 1]++;
    for (size_t i = least + 1; i <= greatest; i++) starts[i] += starts[i - 1];
    for (uint32_t i = 0; i < count; i++) route->lists[starts[buckets[i]]++] = i;
}

bool router_route(const Router *router, Aim *aim, const float *query, Route *route, Error *error) {
    size_t count = router->lists;
    Buffer memory = {0};
    *route = (Route){.count = count};
    route->lists = buffer_extend(&memory, 3 * count * sizeof(uint32_t) + CODE_PADDING, error);
    if (!route->lists) return false;
    route->gaps = (float *)(route->lists + 2 * count);
    score_lists(router, aim, query, route->gaps);
    measure_gaps(route->gaps, count);
    sort_lists(route);
    route->gap_unit = aim->unit * aim->unit;
    if (aim->dot) route->dot_scale = MAX(aim->norm * aim->unit * router->median_spread, 1e-200);
    return true;
}

double route_effort(const Route *route, size_t at, size_t rows_before, double reach) {
    double scale = route->dot_scale > 0 ? route->dot_scale : reach * reach;
    double gap = route->gaps[route->lists[at]] * route->gap_unit;
    double effort = gap * sqrtf(sqrtf((float)rows_before)) / scale;
    return effort > 0 && isfinite(reach) ? effort : 0;
}
