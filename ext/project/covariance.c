#include "project/covariance.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

enum {
    BLOCK_ROWS = 48,
    STRIPES = 16,            /* sums kept apart, so that threads do not change the rounding */
    STRIPE_FLOATS = 1 << 20, /* that a stripe takes at a time */
};

static bool find_frame(Covariance *covariance, double *sums, float *spreads, Error *error) {
    Matrix rows = covariance->rows;
    const float *first = rows.values;
    for (size_t i = 0; i < rows.count; i++) {
        const float *row = matrix_row(rows, i);
        for (int d = 0; d < rows.dim; d++) {
            float half = fabsf(row[d] / 2 - first[d] / 2);
            sums[d] += row[d];
            spreads[d] = MAX(spreads[d], half);
        }
        if (!progress_poll_every(256, i, covariance->progress, error)) return false;
    }
    float spread = 0x1p-126F;
    for (int d = 0; d < rows.dim; d++)
        spread = MAX(spread, MAX(spreads[d], fabsf(first[d]) * 0x1p-120F));
    covariance->scale = ldexpf(1, -MIN(ilogbf(spread), 126));
    for (int d = 0; d < rows.dim; d++)
        covariance->origin[d] = (float)(sums[d] / (double)rows.count * covariance->scale);
    return true;
}

static size_t stripe_rows(const Covariance *covariance) {
    return round_up(divide_up(STRIPE_FLOATS, (size_t)covariance->rows.dim + 64), covariance->block);
}

bool covariance_open(Covariance *covariance, Matrix rows, Projection options, Error *error) {
    size_t dim = (size_t)rows.dim, width = round_up(dim, PANEL);
    size_t block = MIN(rows.count, BLOCK_ROWS);
    *covariance = (Covariance){.rows = rows, .progress = options.progress, .block = block};
    covariance->stripes = MIN(divide_up(rows.count, stripe_rows(covariance)), STRIPES);
    covariance->threads = MIN(options.threads, (int)covariance->stripes);
    covariance->room = (2 * block + 2 + DIRECTIONS) * width;
    covariance->origin = allocate(dim, sizeof(float), error);
    covariance->panel = allocate_aligned(panels_size(PANEL, rows.dim), sizeof(float), error);
    covariance->scratch =
        allocate_aligned((size_t)covariance->threads * covariance->room, sizeof(float), error);
    covariance->sums = allocate(covariance->stripes * DIRECTIONS * dim, sizeof(double), error);
    float *spreads = allocate(dim, sizeof *spreads, error);
    bool done = covariance->origin && covariance->panel && covariance->scratch &&
                covariance->sums && spreads &&
                find_frame(covariance, covariance->sums, spreads, error);
    deallocate(spreads);
    return done;
}

void covariance_close(Covariance *covariance) {
    deallocate(covariance->origin);
    free_aligned(covariance->panel);
    free_aligned(covariance->scratch);
    deallocate(covariance->sums);
}

typedef struct {
    const Covariance *covariance;
    size_t first;  /* the row that this batch starts at */
    Point *points; /* where the scores go, or NULL to sum the rows by them */
} Pass;

/* Adds the rows of a block to `sums`, weighted by each direction's scores. */
static void add_block(Matrix block, const float *scores, float *scratch, double *sums) {
    size_t dim = (size_t)block.dim, width = round_up(dim, PANEL);
    float weights[DIRECTIONS * BLOCK_ROWS];
    float *product = scratch, *cell = product + DIRECTIONS * width;
    for (size_t j = 0; j < DIRECTIONS; j++)
        for (size_t i = 0; i < block.count; i++)
            weights[j * block.count + i] = scores[i * PANEL + j];

    const float *panels = cell;
    for (size_t column = 0; column < width; column += PANEL) {
        memset(cell, 0, PANEL * sizeof *cell);
        cell += PANEL;
        for (size_t i = 0; i < block.count; i++, cell += PANEL) /* may run on into the next row */
            memcpy(cell, matrix_row(block, i) + column, PANEL * sizeof *cell);
    }
    kernels.dense->multiply((Matrix){weights, DIRECTIONS, (int)block.count}, panels, width,
                            product);
    for (size_t j = 0; j < DIRECTIONS; j++)
        for (size_t d = 0; d < dim; d++) sums[j * dim + d] += product[j * width + d];
}

static void read_stripe(void *context, size_t begin, size_t end, int worker) {
    const Pass *pass = context;
    const Covariance *covariance = pass->covariance;
    Matrix rows = covariance->rows;
    size_t dim = (size_t)rows.dim, stripe = begin / stripe_rows(covariance);
    float *centred = covariance->scratch + (size_t)worker * covariance->room;
    float *rest = centred + (covariance->block + 1) * round_up(dim, PANEL);
    for (size_t row = pass->first + begin; row < pass->first + end; row += covariance->block) {
        Matrix block = {centred, MIN(covariance->block, pass->first + end - row), rows.dim};
        float scores[BLOCK_ROWS * PANEL];
        for (size_t i = 0; i < block.count; i++)
            kernels.dense->shift(matrix_row(rows, row + i), covariance->scale, covariance->origin,
                                 rows.dim, centred + i * dim);
        kernels.dense->multiply(block, covariance->panel, PANEL, scores);
        if (!pass->points)
            add_block(block, scores, rest, covariance->sums + stripe * DIRECTIONS * dim);
        for (size_t i = 0; pass->points && i < block.count; i++)
            pass->points[row + i] = (Point){scores[i * PANEL], scores[i * PANEL + 1]};
    }
}

static bool read_rows(Pass pass, const double *directions, size_t count, Error *error) {
    const Covariance *covariance = pass.covariance;
    size_t dim = (size_t)covariance->rows.dim, grain = stripe_rows(covariance);
    for (size_t j = 0; j < count; j++)
        for (size_t d = 0; d < dim; d++)
            covariance->panel[(d + 1) * PANEL + j] = (float)directions[j * dim + d];
    for (; pass.first < covariance->rows.count; pass.first += grain * STRIPES) {
        size_t batch = MIN(grain * STRIPES, covariance->rows.count - pass.first);
        Work work = {batch, grain, covariance->threads, read_stripe, &pass, covariance->progress};
        if (!parallel_run(work, error)) return false;
    }
    return true;
}

bool covariance_apply(Covariance *covariance, const double *directions, size_t count,
                      double *images, Error *error) {
    size_t dim = (size_t)covariance->rows.dim, size = DIRECTIONS * dim;
    memset(covariance->sums, 0, covariance->stripes * size * sizeof(double));
    if (!read_rows((Pass){covariance, 0, NULL}, directions, count, error)) return false;
    memset(images, 0, count * dim * sizeof *images);
    for (size_t stripe = 0; stripe < covariance->stripes; stripe++)
        for (size_t i = 0; i < count * dim; i++) images[i] += covariance->sums[stripe * size + i];
    return true;
}

bool covariance_scores(Covariance *covariance, const double *directions, Point *points,
                       Error *error) {
    return read_rows((Pass){covariance, 0, points}, directions, 2, error);
}
