/* The bounds from codes always hold the scorer's distance, and are tight on ordinary data; the
 * signs rule out most far rows and few near ones. Seeded, on all small dimensions and some large.
 */
#include "base/random.h"
#include "check.h"
#include "codes/centring.h"
#include "codes/signs.h"
#include "kernel/kernel.h"

#include <math.h>

typedef enum { PLAIN, OFFSET, ONE_HUGE, ANY_NORM, NEAR_TIES, BINARY, LARGEST, TINY, SHAPES } Shape;

enum { ROWS = 37, LARGEST_DIM = 4099 };

static float rows[(ROWS + 1) * LARGEST_DIM], in_code_space[(ROWS + 1) * LARGEST_DIM],
    centroid[LARGEST_DIM];
static const int64_t ROWIDS[ROWS];
static Random generator = {1};
static Error error;

static void draw_row(float *row, int dim, Shape shape) {
    float scale = shape == ANY_NORM ? powf(10, 76 * random_unit(&generator) - 38) : 1;
    for (int i = 0; i < dim; i++) {
        float x = 2 * random_unit(&generator) - 1 + 0x1p-25F;
        switch (shape) {
        case OFFSET: row[i] = x + 1e4F; break;
        case ONE_HUGE: row[i] = i ? x : x * 1e7F; break;
        case NEAR_TIES: row[i] = (float)(i % 5 + 1) + x * 1e-6F; break;
        case BINARY: row[i] = (float)(i == 0 || x > 0.8F); break;
        case LARGEST: row[i] = x * 3.4e38F; break;
        case TINY: row[i] = x * 1e-41F + 2e-41F; break;
        default: row[i] = x * scale + 1e-45F;
        }
    }
}

/* The row after the last is the query. */
static const float *embedded_query(int dim) {
    return in_code_space + (size_t)ROWS * (size_t)dim;
}

static Chunk *draw_chunk(Metric metric, int dim, Shape shape) {
    for (size_t at = 0; at <= (size_t)(ROWS * dim); at += (size_t)dim) {
        draw_row(rows + at, dim, shape);
        CHECK(to_code_space(metric, in_code_space + at, rows + at, dim), "a row has no direction");
    }
    Matrix matrix = {in_code_space, ROWS, dim};
    CHECK(centroid_at_mean(matrix, centroid, &error), "%s", error.message);
    Chunk *chunk = chunk_encode(metric, matrix, ROWIDS, centroid, &error);
    CHECK(chunk, "%s", error.message);
    return chunk;
}

static double distance_to(Metric metric, int dim, int row) {
    Matrix all = {rows, ROWS + 1, dim};
    return metric_distance(
        metric, metric_measure(metric, matrix_row(all, (size_t)row), matrix_row(all, ROWS), dim));
}

static bool holds(Bounds bounds, double distance) {
    return bounds.lower <= distance && distance <= bounds.upper;
}

/* Where `row` is among those that a prune kept, or -1. */
static int place_of(int row, const uint8_t *kept, int count) {
    for (int at = 0; at < count; at++)
        if (kept[at] == row) return at;
    return -1;
}

/* Moves the query towards the centroid, or away from it, which changes the size of its units. */
static void move_query(Metric metric, int dim, float factor) {
    float *query = rows + (size_t)ROWS * (size_t)dim;
    for (int i = 0; i < dim; i++) query[i] = centroid[i] + (query[i] - centroid[i]) * factor;
    to_code_space(metric, in_code_space + (size_t)ROWS * (size_t)dim, query, dim);
}

static void check_bounds(Metric metric, int dim, Shape shape, float query_factor) {
    Chunk *chunk = draw_chunk(metric, dim, shape);
    if (query_factor != 1) move_query(metric, dim, query_factor);
    QuantisedQuery quantised;
    CHECK(quantised_query_init(&quantised, metric, dim, &error), "%s", error.message);
    kernels.codes->quantise_query(&quantised, embedded_query(dim), centroid);
    for (int row = 0; row < ROWS; row++) {
        double distance = distance_to(metric, dim, row);
        uint8_t kept[MAX_RUN];
        Bounds reach[MAX_RUN];
        int count = quantised_query_pruner(&quantised)(
            &quantised, chunk_run(chunk, 0, NULL), to_code_distance(metric, distance), kept, reach);
        int at = place_of(row, kept, count);
        CHECK(at >= 0, "metric %d, dim %d, shape %d: row %d was ruled out", metric, dim, shape,
              row);
        Bounds coarse = from_code_distance(metric, reach[at]);
        Bounds fine = from_code_distance(
            metric, kernels.bounds->refine(&quantised, &chunk->codes, (size_t)row));
        CHECK(holds(coarse, distance) && holds(fine, distance), "metric %d, dim %d, shape %d: %g",
              metric, dim, shape, distance);
        if ((metric != METRIC_L2 && metric != METRIC_L1) || dim < 32 || query_factor != 1 ||
            (shape != PLAIN && shape != OFFSET))
            continue;
        CHECK(distance - coarse.lower < 0.15 * distance &&
                  coarse.upper - distance < 0.25 * distance &&
                  fine.upper - fine.lower < 0.02 * distance,
              "dim %d, shape %d: the bounds are loose", dim, shape);
    }
    quantised_query_free(&quantised);
    deallocate(chunk);
}

static bool signs_pass(const Signs *signs, const SignQuery *query, double reach, int row) {
    uint8_t kept[MAX_RUN];
    int count = signs_prune(signs, query, 0, reach, kept);
    return place_of(row, kept, count) >= 0;
}

/* At a recall of 0.99 a row right at the limit is missed about once in 700 times. */
static void check_signs(Metric metric, int dim, Shape shape) {
    int missed = 0, far_passed = 0;
    for (int trial = 0; trial < 8; trial++) {
        Chunk *chunk = draw_chunk(metric, dim, shape);
        Signs *signs = signs_new(chunk, metric, &error);
        SignQuery query;
        CHECK(signs && sign_query_init(&query, metric, embedded_query(dim), dim, 3, &error), "%s",
              error.message);
        for (int row = 0; row < ROWS; row++) {
            double reach = to_code_distance(metric, distance_to(metric, dim, row));
            missed += !signs_pass(signs, &query, reach, row);
            far_passed += signs_pass(signs, &query,
                                     metric == METRIC_DOT ? reach - dim / 6.0 : reach * 0.7, row);
        }
        sign_query_free(&query);
        deallocate(signs);
        deallocate(chunk);
    }
    CHECK(missed <= 5, "metric %d, dim %d, shape %d: %d near rows missed", metric, dim, shape,
          missed);
    CHECK(shape != PLAIN || far_passed <= 5, "metric %d, dim %d: %d far rows", metric, dim,
          far_passed);
}

int main(void) {
    static const int LARGE_DIMS[] = {127, 128, 129, 300, 785, LARGEST_DIM};
    static const float FACTORS[] = {0, 1e-7F, 1e-3F, 0.3F, 0.7F, 30, 1e6F};
    CHECK(kernels_choose(&error), "%s", error.message);
    for (Metric metric = 0; metric <= METRIC_L1; metric++) {
        for (Shape shape = 0; shape < SHAPES; shape++) {
            for (int dim = 1; dim <= 70; dim++) check_bounds(metric, dim, shape, 1);
            for (size_t i = 0; i < COUNT_OF(LARGE_DIMS); i++)
                check_bounds(metric, LARGE_DIMS[i], shape, 1);
            for (size_t i = 0; shape <= BINARY && shape != ANY_NORM && i < COUNT_OF(FACTORS); i++)
                for (int dim = 1; dim < 200; dim += 33)
                    check_bounds(metric, dim, shape, FACTORS[i]);
            if (!metric_has_lists(metric)) continue;
            check_signs(metric, 129, shape);
            check_signs(metric, 448, shape);
        }
    }
    return 0;
}
