#include "ivf/router.h"

#include "base/half.h"
#include "codes/centring.h"
#include "kernel/kernel.h"

#include <math.h>

/* Gaps are sorted only as finely as their exponent and five more bits. */
enum { BUCKET_SHIFT = 23 - 5, BUCKETS = 256 << 5 };

/* The centroids' 4-bit codes suffice for routing if fewer than one list in TOLERATED_LISTS has a
 * quantisation error above TOLERATED_ERROR times its spread. */
enum { TOLERATED_LISTS = 16 };
static const float TOLERATED_ERROR = 0.4F;

Router *router_new(int dim, size_t lists, bool with_centroids, Error *error) {
    size_t codes_size = round_up(chunk_memory(shape_of_codes(dim), lists, false), sizeof(float));
    size_t floats = lists + (with_centroids ? lists * (size_t)dim : 0);
    size_t memory = sizeof(Router) + codes_size + floats * sizeof(float);
    Router *router = allocate_lasting(1, memory, error);
    if (!router) return NULL;
    *router = (Router){{.memory = memory},
                       lists,
                       .codes = chunk_place(router + 1, shape_of_codes(dim), lists, false)};
    router->spreads = (float *)router->codes + codes_size / sizeof(float);
    router->centroids = with_centroids ? router->spreads + lists : NULL;
    return router;
}

static Router *assemble(const Chunk *codes, const float *spreads, bool with_centroids,
                        Error *error) {
    Router *router = router_new(codes->dim, codes->rows, with_centroids, error);
    if (!router) return NULL;
    memcpy(router->codes->centroid, codes->centroid, ((size_t)codes->dim + 1) * sizeof(float));
    chunk_copy_rows(router->codes, 0, codes, 0, codes->rows);
    memcpy(router->spreads, spreads, codes->rows * sizeof *spreads);
    router->median_spread = median_spread(spreads, codes->rows);
    return router;
}

Router *router_encode(Matrix centroids, const float *spreads, Error *error) {
    float *middle = allocate((size_t)centroids.dim, sizeof *middle, error);
    Chunk *codes = NULL;
    if (middle && centroid_at_mean(centroids, middle, error)) {
        centroid_drop_if_useless(centroids, middle);
        codes = chunk_encode(METRIC_L2, centroids, NULL, middle, error);
    }
    Router *router = codes ? assemble(codes, spreads, false, error) : NULL;
    deallocate(codes);
    deallocate(middle);
    return router;
}

Router *router_with_centroids(const Router *router, const float *centroids, Error *error) {
    Router *copy = assemble(router->codes, router->spreads, true, error);
    size_t floats = router->lists * (size_t)router->codes->dim;
    if (copy) memcpy(copy->centroids, centroids, floats * sizeof *centroids);
    return copy;
}

/* A list of one row, or of equal ones, has no spread to compare with. */
bool router_codes_suffice(const Router *router) {
    size_t judged = 0, too_coarse = 0;
    for (size_t i = 0; i < router->lists; i++) {
        float error = code_coarse_error(&router->codes->codes, i, router->codes->dim);
        judged += router->spreads[i] > 0;
        too_coarse += router->spreads[i] > 0 && !(error <= TOLERATED_ERROR * router->spreads[i]);
    }
    return too_coarse * TOLERATED_LISTS < judged;
}

/* Floats that are not negative sort as their bits do, so each bit of the median is found in turn.
 */
float median_spread(const float *spreads, size_t count) {
    size_t zeros = 0;
    for (size_t i = 0; i < count; i++) zeros += spreads[i] == 0;
    uint32_t median = 0;
    for (uint32_t bit = 1U << 30; bit >> BUCKET_SHIFT; bit >>= 1) {
        size_t below = 0;
        for (size_t i = 0; i < count; i++) below += float_bits(spreads[i]) < (median | bit);
        if (2 * below < count + zeros) median |= bit;
    }
    return float_from_bits(median);
}

/* The squared distance of each centroid, or minus its dot product, less a constant. */
static void measure_centroids(const Router *router, const QuantisedQuery *quantised,
                              const float *query, float *scores) {
    Matrix centroids = {router->centroids, router->lists, quantised->dim};
    double scale = (double)quantised->per_unit * quantised->per_unit;
    for (size_t i = 0; i < centroids.count; i++) {
        const float *centroid = matrix_row(centroids, i);
        double score =
            quantised->dot
                ? -kernels.measure->dot(query, centroid, quantised->dim) - quantised->base
                : kernels.measure->squared_l2(query, centroid, quantised->dim);
        scores[i] = (float)(score * scale);
    }
}

/* Scores each list in the quantised query's units; lower is better. The score of the centroid is
 * corrected by the spread, because a wide list's rows are mostly farther away than its centroid,
 * while its best dot product is higher. */
static void score_lists(const Router *router, QuantisedQuery *quantised, const float *query,
                        float *scores) {
    quantised->least_unit = quantised->dot ? 0 : router->median_spread * 0x1p-32F;
    kernels.codes->quantise_query(quantised, query, router->codes->centroid);
    quantised->least_unit = 0;
    if (router->centroids) measure_centroids(router, quantised, query, scores);
    for (size_t first = 0; !router->centroids && first < router->lists; first += MAX_RUN)
        kernels.bounds->estimate(quantised, chunk_run(router->codes, first, NULL), scores + first);
    float linear = quantised->dot ? -3 * quantised->norm / sqrtf((float)quantised->dim) : 0;
    float square = quantised->dot ? 0 : 0.5F, per_unit = quantised->per_unit;
    for (size_t i = 0; i < router->lists; i++) {
        float spread = router->spreads[i] * per_unit;
        scores[i] += spread * (linear + square * spread);
    }
}

/* Maps floats to integers in the same order, on which the compiler can vectorize a minimum. */
static int32_t ordinal(int32_t bits) {
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

/* Turns scores into gaps from the best. A score that is not finite, for a centroid that could not
 * be coded, has no gap. */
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

bool router_route(const Router *router, QuantisedQuery *quantised, const float *query, Route *route,
                  Error *error) {
    size_t count = router->lists;
    Buffer memory = {0};
    *route = (Route){.count = count};
    route->lists = buffer_extend(&memory, 3 * count * sizeof(uint32_t) + CODE_PADDING, error);
    if (!route->lists) return false;
    route->gaps = (float *)(route->lists + 2 * count);
    score_lists(router, quantised, query, route->gaps);
    measure_gaps(route->gaps, count);
    sort_lists(route);
    route->gap_unit = quantised->unit * quantised->unit;
    if (quantised->dot)
        route->dot_scale = MAX(quantised->norm * quantised->unit * router->median_spread, 1e-200);
    return true;
}

double route_effort(const Route *route, size_t at, size_t rows_before, double threshold) {
    double scale = route->dot_scale > 0 ? route->dot_scale : threshold * threshold;
    double gap = route->gaps[route->lists[at]] * route->gap_unit;
    double effort = gap * sqrtf(sqrtf((float)rows_before)) / scale;
    return effort > 0 && isfinite(threshold) ? effort : 0;
}
