#include "search/centres.h"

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

bool centres_prepare(Centres *centres, Matrix points, Error *error) {
    size_t dim = (size_t)points.dim, width = round_up(points.count, PANEL);
    size_t size = panels_size(width, points.dim);
    *centres = (Centres){.points = points, .width = width};
    centres->panels = allocate_aligned(size + width + 2 * dim, sizeof(float), error);
    if (!centres->panels) return false;
    centres->squares = centres->panels + size;
    float *origin = centres->origin = centres->squares + width, *shifted = origin + dim;

    centres->rounding = 0x1p-23F * sqrtf((float)dim + 16);
    find_middle(points, origin);
    centres->scale = find_scale(points, origin);
    for (size_t d = 0; d < dim; d++) origin[d] *= centres->scale;
    for (size_t i = 0; i < width; i++) {
        centres->squares[i] = i >= points.count
                                  ? INFINITY
                                  : kernels.dense->shift(matrix_row(points, i), centres->scale,
                                                         origin, points.dim, shifted);
        panels_set(centres->panels, i, centres->squares[i], shifted, -2, points.dim);
    }
    return true;
}

void centres_free(Centres *centres) {
    free_aligned(centres->panels);
    *centres = (Centres){0};
}

/* How far rounding and underflow may have moved the score of a centre with this squared length, or
 * of one as near. It is infinite or NaN after an overflow, which the callers' comparisons allow
 * for. */
static float doubt(const Comparison *comparison, float square) {
    return 4 * (comparison->square + square) * comparison->centres->rounding + 0x1p-100F;
}

static double unscaled(const Comparison *comparison, float score) {
    double scale = comparison->centres->scale;
    return ((double)score + comparison->square) / (scale * scale);
}

static double exact_squared(const Comparison *comparison, size_t centre) {
    Matrix points = comparison->centres->points;
    return kernels.measure->squared_l2(comparison->row, matrix_row(points, centre), points.dim);
}

double comparison_squared(const Comparison *comparison, size_t centre) {
    float score = comparison->scores[centre];
    bool sure =
        score + comparison->square > 100 * doubt(comparison, comparison->centres->squares[centre]);
    return sure ? unscaled(comparison, score) : exact_squared(comparison, centre);
}

size_t comparison_next_within(const Comparison *comparison, size_t from, double squared) {
    const Centres *centres = comparison->centres;
    float reach = (float)(squared * centres->scale * centres->scale);
    float limit = reach - comparison->square + doubt(comparison, reach);
    while (from < centres->points.count && comparison->scores[from] > limit) from++;
    return from;
}

/* Decides among the centres that do not score above `limit`. The first of equals wins. */
static Nearest settle(const Comparison *comparison, float limit) {
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < comparison->centres->points.count && least > 0; i++) {
        if (comparison->scores[i] > limit) continue;
        double squared = exact_squared(comparison, i);
        if (squared < least) best = i;
        least = MIN(least, squared);
    }
    return (Nearest){best, sqrt(least), sqrt(least)};
}

Nearest comparison_nearest(const Comparison *comparison) {
    Lowest found = kernels.dense->lowest(comparison->scores, comparison->centres->width);
    float margin = doubt(comparison, comparison->centres->squares[found.index]);
    float limit = found.lowest + 2 * margin;
    if (!(found.second > limit)) return settle(comparison, limit);
    return (Nearest){found.index, sqrt(unscaled(comparison, found.lowest + margin)),
                     sqrt(unscaled(comparison, found.second - margin))};
}

typedef struct {
    const Centres *centres;
    Sweep sweep;
    size_t block, room; /* the rows in a block, and each worker's floats of scratch */
    float *scratch;
} Sweeping;

static void sweep_block(const Sweeping *job, size_t begin, size_t count, float *scores) {
    const Centres *centres = job->centres;
    const Sweep *sweep = &job->sweep;
    int dim = sweep->rows.dim;
    float *shifted = scores + job->block * centres->width, squares[BLOCK_ROWS];
    size_t rows[BLOCK_ROWS];
    for (size_t i = 0; i < count; i++) {
        rows[i] = sweep->chosen ? sweep->chosen[begin + i] : begin + i;
        squares[i] = kernels.dense->shift(matrix_row(sweep->rows, rows[i]), centres->scale,
                                          centres->origin, dim, shifted + i * (size_t)dim);
    }
    kernels.dense->multiply((Matrix){shifted, count, dim}, centres->panels, centres->width, scores);
    for (size_t i = 0; i < count; i++, scores += centres->width)
        sweep->visit(sweep->context, rows[i],
                     &(Comparison){centres, matrix_row(sweep->rows, rows[i]), squares[i], scores});
}

static void sweep_blocks(void *context, size_t begin, size_t end, int worker) {
    const Sweeping *job = context;
    for (; begin < end; begin += job->block)
        sweep_block(job, begin, MIN(job->block, end - begin),
                    job->scratch + (size_t)worker * job->room);
}

bool centres_sweep(const Centres *centres, Sweep sweep, Error *error) {
    size_t count = sweep.chosen ? sweep.chosen_count : sweep.rows.count;
    if (count == 0) return true;
    size_t dim = (size_t)sweep.rows.dim, row_work = (centres->width + 32) * (dim + 32);
    size_t block = MIN(count, row_work > GRAIN_WORK ? BLOCK_ROWS / 8 : BLOCK_ROWS);
    size_t grain = round_up(divide_up(GRAIN_WORK, row_work), block);
    size_t threads = MIN((size_t)MAX(sweep.threads, 1), divide_up(count, grain));

    Sweeping job = {centres, sweep, block, round_up(block * (centres->width + dim), PANEL), NULL};
    job.scratch = allocate_aligned(threads * job.room, sizeof(float), error);
    Work work = {count, grain, (int)threads, sweep_blocks, &job, sweep.progress};
    bool done = job.scratch && parallel_run(work, error);
    free_aligned(job.scratch);
    return done;
}

bool sweep_points(Matrix points, Sweep sweep, Error *error) {
    Centres centres;
    bool done = centres_prepare(&centres, points, error) && centres_sweep(&centres, sweep, error);
    centres_free(&centres);
    return done;
}

static void label_row(void *labels, size_t row, const Comparison *comparison) {
    ((uint32_t *)labels)[row] = comparison_nearest(comparison).centre;
}

bool centres_assign(const Centres *centres, Matrix rows, uint32_t *labels, int threads,
                    Progress *progress, Error *error) {
    Sweep sweep = {.rows = rows, .visit = label_row, .threads = threads, .progress = progress};
    sweep.context = labels;
    return centres_sweep(centres, sweep, error);
}
