#include "cluster/centroids.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernel/kernel.h"

#include <math.h>

enum {
    BLOCK_ROWS = 48,      /* multiplied at a time: whole tiles, that stay in the cache */
    GRAIN_WORK = 1 << 24, /* multiplications that repay starting a thread */
};

static float median_of_three(float a, float b, float c) {
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

/* A median of medians of nine points. Unlike the mean, it is not dragged off by an outlier. */
static void find_middle(Matrix points, float *middle) {
    const float *nine[9];
    for (size_t i = 0; i < 9; i++) nine[i] = matrix_row(points, i * points.count / 9);
    for (int d = 0; d < points.dim; d++)
        middle[d] = median_of_three(median_of_three(nine[0][d], nine[1][d], nine[2][d]),
                                    median_of_three(nine[3][d], nine[4][d], nine[5][d]),
                                    median_of_three(nine[6][d], nine[7][d], nine[8][d]));
}

/* A power of two, so that scaling is exact, which brings the points within 1 of `middle`. */
static float find_scale(Matrix points, const float *middle) {
    double spread = 0;
    for (size_t i = 0; i < points.count; i++) {
        double squared = kernels.measure->squared_l2(matrix_row(points, i), middle, points.dim);
        spread = MAX(spread, squared);
    }
    int exponent;
    frexp(sqrt(spread), &exponent);
    return ldexpf(1, MIN(MAX(-exponent, -126), 126));
}

bool centroids_prepare(Centroids *centroids, Matrix points, Error *error) {
    size_t dim = (size_t)points.dim, width = round_up(points.count, PANEL);
    size_t size = panels_size(width, points.dim);
    *centroids = (Centroids){.points = points, .width = width};
    centroids->panels = allocate_aligned(size + width + 2 * dim, sizeof(float), error);
    if (!centroids->panels) return false;
    centroids->squares = centroids->panels + size;
    float *origin = centroids->origin = centroids->squares + width, *shifted = origin + dim;

    centroids->rounding = 0x1p-23F * sqrtf((float)dim + 16);
    find_middle(points, origin);
    centroids->scale = find_scale(points, origin);
    for (size_t d = 0; d < dim; d++) origin[d] *= centroids->scale;
    for (size_t i = 0; i < width; i++) {
        centroids->squares[i] = i >= points.count
                                    ? INFINITY
                                    : kernels.dense->shift(matrix_row(points, i), centroids->scale,
                                                           origin, points.dim, shifted);
        panels_set(centroids->panels, i, centroids->squares[i], shifted, -2, points.dim);
    }
    return true;
}

void centroids_free(Centroids *centroids) {
    free_aligned(centroids->panels);
    *centroids = (Centroids){0};
}

/* How far rounding and underflow may have moved the score of a centroid with this squared length,
 * or of one as near. It is infinite or NaN after an overflow, which the callers' comparisons allow
 * for. */
static float rounding_error(const Distances *distances, float square) {
    return 4 * (distances->square + square) * distances->centroids->rounding + 0x1p-100F;
}

static double unscaled(const Distances *distances, float score) {
    double scale = distances->centroids->scale;
    return ((double)score + distances->square) / (scale * scale);
}

static double exact_squared(const Distances *distances, size_t centroid) {
    Matrix points = distances->centroids->points;
    return kernels.measure->squared_l2(distances->row, matrix_row(points, centroid), points.dim);
}

double distances_squared(const Distances *distances, size_t centroid) {
    float score = distances->scores[centroid];
    bool sure = score + distances->square >
                100 * rounding_error(distances, distances->centroids->squares[centroid]);
    return sure ? unscaled(distances, score) : exact_squared(distances, centroid);
}

size_t distances_next_within(const Distances *distances, size_t from, double squared) {
    const Centroids *centroids = distances->centroids;
    float scaled = (float)(squared * centroids->scale * centroids->scale);
    float limit = scaled - distances->square + rounding_error(distances, scaled);
    while (from < centroids->points.count && distances->scores[from] > limit) from++;
    return from;
}

/* Decides among the centroids that do not score above `limit`. The first of equals wins. */
static Nearest nearest_exactly(const Distances *distances, float limit) {
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < distances->centroids->points.count && least > 0; i++) {
        if (distances->scores[i] > limit) continue;
        double squared = exact_squared(distances, i);
        if (squared < least) best = i;
        least = MIN(least, squared);
    }
    return (Nearest){best, sqrt(least), sqrt(least)};
}

Nearest distances_nearest(const Distances *distances) {
    Lowest found = kernels.dense->lowest(distances->scores, distances->centroids->width);
    float margin = rounding_error(distances, distances->centroids->squares[found.index]);
    float limit = found.lowest + 2 * margin;
    if (!(found.second > limit)) return nearest_exactly(distances, limit);
    return (Nearest){found.index, sqrt(unscaled(distances, found.lowest + margin)),
                     sqrt(unscaled(distances, found.second - margin))};
}

void distances_runners_up(const Distances *distances, uint32_t winner, uint32_t *found,
                          size_t count) {
    const float *scores = distances->scores;
    size_t held = 0, total = count ? distances->centroids->points.count : 0;
    float limit = NAN; /* which lets every score in, until the list is full */
    for (uint32_t i = 0; i < total; i++) {
        if (scores[i] >= limit || i == winner) continue;
        size_t at = held < count ? held++ : count - 1;
        for (; at > 0 && scores[i] < scores[found[at - 1]]; at--) found[at] = found[at - 1];
        found[at] = i;
        if (held == count) limit = scores[found[count - 1]];
    }
}

typedef struct {
    const Centroids *centroids;
    Sweep sweep;
    size_t block, room; /* the rows in a block, and each worker's floats of scratch */
    float *scratch;
} Sweeping;

static void sweep_block(const Sweeping *job, size_t begin, size_t count, float *scores) {
    const Centroids *centroids = job->centroids;
    const Sweep *sweep = &job->sweep;
    int dim = sweep->rows.dim;
    float *shifted = scores + job->block * centroids->width, squares[BLOCK_ROWS];
    size_t rows[BLOCK_ROWS];
    for (size_t i = 0; i < count; i++) {
        rows[i] = sweep->chosen ? sweep->chosen[begin + i] : begin + i;
        squares[i] = kernels.dense->shift(matrix_row(sweep->rows, rows[i]), centroids->scale,
                                          centroids->origin, dim, shifted + i * (size_t)dim);
    }
    kernels.dense->multiply((Matrix){shifted, count, dim}, centroids->panels, centroids->width,
                            scores);
    for (size_t i = 0; i < count; i++, scores += centroids->width)
        sweep->visit(sweep->context, rows[i],
                     &(Distances){centroids, matrix_row(sweep->rows, rows[i]), squares[i], scores});
}

static void sweep_blocks(void *context, size_t begin, size_t end, int worker) {
    const Sweeping *job = context;
    for (; begin < end; begin += job->block)
        sweep_block(job, begin, MIN(job->block, end - begin),
                    job->scratch + (size_t)worker * job->room);
}

bool centroids_sweep(const Centroids *centroids, Sweep sweep, Error *error) {
    size_t count = sweep.chosen ? sweep.chosen_count : sweep.rows.count;
    if (count == 0) return true;
    size_t dim = (size_t)sweep.rows.dim, row_work = (centroids->width + 32) * (dim + 32);
    size_t block = MIN(count, row_work > GRAIN_WORK ? BLOCK_ROWS / 8 : BLOCK_ROWS);
    size_t grain = round_up(divide_up(GRAIN_WORK, row_work), block);
    size_t threads = MIN((size_t)MAX(sweep.threads, 1), divide_up(count, grain));

    Sweeping job = {centroids, sweep, block, round_up(block * (centroids->width + dim), PANEL),
                    NULL};
    job.scratch = allocate_aligned(threads * job.room, sizeof(float), error);
    Work work = {count, grain, (int)threads, sweep_blocks, &job, sweep.progress};
    bool done = job.scratch && parallel_run(work, error);
    free_aligned(job.scratch);
    return done;
}

bool sweep_points(Matrix points, Sweep sweep, Error *error) {
    Centroids centroids;
    bool done =
        centroids_prepare(&centroids, points, error) && centroids_sweep(&centroids, sweep, error);
    centroids_free(&centroids);
    return done;
}

static void label_row(void *labels, size_t row, const Distances *distances) {
    ((uint32_t *)labels)[row] = distances_nearest(distances).centroid;
}

bool centroids_assign(const Centroids *centroids, Matrix rows, uint32_t *labels, int threads,
                      Progress *progress, Error *error) {
    Sweep sweep = {.rows = rows, .visit = label_row, .threads = threads, .progress = progress};
    sweep.context = labels;
    return centroids_sweep(centroids, sweep, error);
}
