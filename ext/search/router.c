#include "search/router.h"

#include "base/half.h"
#include "kernel/kernel.h"
#include "search/centring.h"

#include <math.h>

/* Gaps are sorted only as finely as their top bits: 32 buckets in each of the top 16 octaves. */
enum { BUCKET_SHIFT = 23 - 5, BUCKETS = 16 << 5 };

Router *router_new(Matrix centres, const float *spreads, Error *error) {
    float *middle = allocate((size_t)centres.dim, sizeof *middle, error);
    double *widened = allocate(centres.count, sizeof *widened, error);
    Router *router = NULL;
    if (middle && widened && centre_at_mean(centres, middle, error)) {
        centre_drop_if_useless(centres, middle);
        for (size_t i = 0; i < centres.count; i++) widened[i] = spreads[i];
        router = chunk_encode(centres, (const void *)widened, middle, error);
    }
    free(middle);
    free(widened);
    return router;
}

static float spread_of(const Router *router, size_t list) {
    double spread;
    memcpy(&spread, &router->rowids[list], sizeof spread);
    return (float)spread;
}

static double mean_spread(const Router *router) {
    double sum = 0;
    for (size_t i = 0; i < router->rows; i++) sum += spread_of(router, i);
    return sum / (double)router->rows;
}

/* In the aim's units. A wide list's rows are mostly farther than its centre, but its best dot
 * product is higher. */
static void score_lists(const Router *router, Aim *aim, const float *query, float *scores) {
    kernels.codes->aim(aim, query, router->centre);
    for (size_t first = 0; first < router->rows; first += MAX_SIFT)
        kernels.bounds->estimate(aim, chunk_run(router, first, NULL), scores + first);
    float linear = aim->dot ? -3 * aim->norm / sqrtf((float)aim->dim) : 0;
    float square = aim->dot ? 0 : 0.5F, per_unit = aim->per_unit;
    for (size_t i = 0; i < router->rows; i++) {
        float spread = spread_of(router, i) * per_unit;
        scores[i] += spread * (linear + square * spread);
    }
}

/* Maps floats to integers in the same order, on which the compiler can vectorize a minimum. */
static int32_t ordinal(int32_t bits) {
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

/* Turns scores into gaps from the best, and returns the widest. A score that is not finite, for a
 * centre that could not be coded, has no gap. */
static float measure_gaps(float *scores, size_t count) {
    int32_t least = INT32_MAX, widest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = pick_bits(fabsf(scores[i]) < 1e37F, float_bits(scores[i]), INT32_MAX);
        least = MIN(least, ordinal((int32_t)bits));
    }
    float best = float_from_bits((uint32_t)ordinal(least));
    for (size_t i = 0; i < count; i++) {
        uint32_t gap = pick_bits(fabsf(scores[i]) < 1e37F, float_bits(scores[i] - best), 0);
        scores[i] = float_from_bits(gap);
        widest = MAX(widest, (int32_t)gap);
    }
    return float_from_bits((uint32_t)widest);
}

static void sort_lists(Route *route, float widest) {
    uint32_t starts[BUCKETS + 1] = {0};
    uint32_t least = MAX(float_bits(widest) >> BUCKET_SHIFT, BUCKETS - 1) - (BUCKETS - 1);
    uint32_t *buckets = route->lists + route->count;
    for (size_t i = 0; i < route->count; i++)
        buckets[i] = MAX(float_bits(route->gaps[i]) >> BUCKET_SHIFT, least) - least;
    for (size_t i = 0; i < route->count; i++) starts[buckets[i] + 1]++;
    for (size_t i = 1; i < BUCKETS; i++) starts[i] += starts[i - 1];
    for (uint32_t i = 0; i < route->count; i++) route->lists[starts[buckets[i]]++] = i;
}

bool router_route(const Router *router, Aim *aim, const float *query, Route *route, Error *error) {
    size_t count = router->rows;
    Buffer memory = {0};
    *route = (Route){.count = count};
    route->lists = buffer_extend(&memory, 3 * count * sizeof(uint32_t) + CODE_PADDING, error);
    if (!route->lists) return false;
    route->gaps = (float *)(route->lists + 2 * count);
    score_lists(router, aim, query, route->gaps);
    sort_lists(route, measure_gaps(route->gaps, count));
    route->gap_unit = aim->unit * aim->unit;
    if (aim->dot) route->dot_scale = MAX(aim->norm * aim->unit * mean_spread(router), 1e-200);
    return true;
}

double route_effort(const Route *route, size_t at, size_t rows_before, double reach) {
    double scale = route->dot_scale > 0 ? route->dot_scale : reach * reach;
    double gap = route->gaps[route->lists[at]] * route->gap_unit;
    double effort = gap * sqrtf(sqrtf((float)rows_before)) / scale;
    return effort > 0 && isfinite(reach) ? effort : 0;
}
