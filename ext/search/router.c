#include "search/router.h"

#include "base/half.h"
#include "kernel/kernel.h"

#include <math.h>

/* Gaps are sorted only as finely as their top bits: 32 buckets in each of 16 octaves below 1. */
enum { BUCKET_SHIFT = 23 - 5, BUCKETS = 16 << 5 };

Router *router_new(Metric metric, Matrix centres, const float *spreads, Error *error) {
    Router *router = allocate(1, sizeof *router + centres.count * sizeof *spreads, error);
    float *middle = allocate((size_t)centres.dim, sizeof *middle, error);
    int64_t *unnamed = allocate(centres.count, sizeof *unnamed, error);
    if (router && middle && unnamed && centre_at_mean(centres, middle, error)) {
        centre_drop_if_useless(centres, middle);
        router->metric = metric;
        router->centres = chunk_encode(centres, unnamed, middle, error);
        for (size_t i = 0; i < centres.count; i++) {
            router->spreads[i] = spreads[i];
            router->mean_spread += spreads[i] / (double)centres.count;
        }
    }
    free(middle);
    free(unnamed);
    if (router && router->centres) return router;
    free(router);
    return NULL;
}

size_t router_memory(const Router *router) {
    return sizeof *router + router->centres->rows * sizeof(float) + router->centres->memory;
}

void router_free(Router *router) {
    if (router) free(router->centres);
    free(router);
}

/* A wide list's rows are mostly farther than its centre, but its best dot product is higher. */
static void score_lists(const Router *router, Aim *aim, const float *query, double *scores) {
    const Chunk *centres = router->centres;
    kernels.codes->aim(aim, query, centres->centre);
    for (size_t first = 0; first < centres->rows; first += MAX_SIFT) {
        int count = (int)MIN(centres->rows - first, MAX_SIFT);
        kernels.codes->estimate(aim, &centres->codes, first, count, scores + first);
    }
    double linear = aim->dot ? -3 * aim->norm / sqrt(aim->dim) : 0, square = aim->dot ? 0 : 0.5;
    for (size_t i = 0; i < centres->rows; i++)
        scores[i] += router->spreads[i] * (linear + square * router->spreads[i]);
}

/* Two chains of comparisons each way, as one would wait on itself. NaNs are passed over. */
static Bounds score_range(const double *scores, size_t count) {
    Bounds even = {INFINITY, -INFINITY}, odd = even;
    for (size_t i = 0; i < count; i += 2) {
        double a = scores[i], b = scores[MIN(i + 1, count - 1)];
        even = (Bounds){MIN(a, even.lower), MAX(a, even.upper)};
        odd = (Bounds){MIN(b, odd.lower), MAX(b, odd.upper)};
    }
    return (Bounds){MIN(even.lower, odd.lower), MAX(even.upper, odd.upper)};
}

/* A gap that is NaN, for a centre that could not be coded, goes first. */
static uint32_t bucket_of(float gap) {
    uint32_t least = (float_bits(1) >> BUCKET_SHIFT) - (BUCKETS - 1);
    return gap > 0 ? MAX(float_bits(MIN(gap, 1)) >> BUCKET_SHIFT, least) - least : 0;
}

static void sort_stops(Route *route, const double *scores, Stop *unsorted) {
    Bounds range = score_range(scores, route->count);
    route->widest = MAX(range.upper - range.lower, 1e-200);
    double per_widest = 1 / route->widest;
    uint32_t starts[BUCKETS + 1] = {0};
    for (size_t i = 0; i < route->count; i++) {
        float gap = (float)((scores[i] - range.lower) * per_widest);
        unsorted[i] = (Stop){bucket_of(gap), gap};
        starts[unsorted[i].list + 1]++;
    }
    for (size_t i = 1; i < BUCKETS; i++) starts[i] += starts[i - 1];
    for (size_t i = 0; i < route->count; i++)
        route->stops[starts[unsorted[i].list]++] = (Stop){(uint32_t)i, unsorted[i].gap};
}

bool router_route(const Router *router, Aim *aim, const float *query, Route *route, Error *error) {
    size_t count = router->centres->rows;
    Buffer memory = {0};
    *route = (Route){.count = count};
    route->stops =
        buffer_extend(&memory, count * (2 * sizeof(Stop) + sizeof(double)) + CODE_PADDING, error);
    if (!route->stops) return false;
    double *scores = (double *)(route->stops + 2 * count);
    score_lists(router, aim, query, scores);
    sort_stops(route, scores, route->stops + count);
    if (aim->dot) route->dot_scale = MAX(aim->norm * router->mean_spread, 1e-200);
    return true;
}

double route_effort(const Route *route, size_t at, size_t rows_before, double reach) {
    double scale = route->dot_scale > 0 ? route->dot_scale : reach * reach;
    double effort = route->stops[at].gap * route->widest * sqrt(sqrt((double)rows_before)) / scale;
    return effort > 0 && isfinite(reach) ? effort : 0;
}
