#include "project/fit.h"

#include "kernel/kernel.h"
#include "project/eigen.h"
#include "project/polar.h"
#include "project/transform.h"

#include <math.h>

enum { BATCH_ROWS = 256 };

static bool start(Fit *fit, size_t dim, Error *error) {
    if (dim > MAX_TRANSFORM_DIM)
        return fail(error, ERROR_INPUT, "a transform takes at most %d dimensions, not %zu",
                    MAX_TRANSFORM_DIM, dim);
    return grid_open(&fit->sums, dim, dim, error) && grid_open(&fit->left, BATCH_ROWS, dim, error);
}

static bool flush(Fit *fit, Error *error) {
    Grid left = fit->left, right = fit->right.cells ? fit->right : left;
    left.rows = right.rows = fit->waiting;
    fit->waiting = 0;
    return grid_add_product(fit->sums, left, right, fit->workers, error);
}

static bool count_row(Fit *fit, Error *error) {
    fit->count++;
    return ++fit->waiting < BATCH_ROWS || flush(fit, error);
}

static void widen(double *to, const float *from, size_t dim) {
    for (size_t i = 0; i < dim; i++) to[i] = from[i];
}

/* Measuring from the first vector keeps a large mean from cancelling the variance away. */
bool fit_add_vector(Fit *fit, const float *vector, int dim, Error *error) {
    size_t size = (size_t)dim;
    if (!fit->count) {
        if (!start(fit, size, error) || !(fit->first = allocate(2 * size, sizeof(double), error)))
            return false;
        fit->total = fit->first + size;
        widen(fit->first, vector, size);
    }
    double *row = grid_row(fit->left, fit->waiting);
    for (size_t i = 0; i < size; i++) row[i] = vector[i] - fit->first[i];
    kernels.doubles->add_multiple(fit->total, 1, row, size);
    return count_row(fit, error);
}

bool fit_pca(Fit *fit, int axes, Buffer *transform, Error *error) {
    if (!flush(fit, error)) return false;
    size_t dim = fit->sums.columns;
    double *mean = fit->first;
    for (size_t i = 0; i < dim; i++) {
        double shift = fit->total[i] / (double)fit->count;
        kernels.doubles->add_multiple(grid_row(fit->sums, i), -shift, fit->total, dim);
        mean[i] += shift;
    }
    Grid directions;
    bool done = grid_open(&directions, (size_t)axes, dim, error) &&
                find_eigenvectors(fit->sums, directions, fit->workers.progress, error);
    for (size_t i = 0; done && i < directions.rows; i++) grid_choose_sign(directions, i);
    done = done && transform_write(transform, directions, mean, error);
    grid_free(&directions);
    return done;
}

bool fit_add_pair(Fit *fit, const float *from, const float *to, int dim, Error *error) {
    size_t size = (size_t)dim;
    if (!fit->count &&
        !(start(fit, size, error) && grid_open(&fit->right, BATCH_ROWS, size, error)))
        return false;
    widen(grid_row(fit->left, fit->waiting), to, size);
    widen(grid_row(fit->right, fit->waiting), from, size);
    return count_row(fit, error);
}

/* The best rotation is the orthogonal matrix nearest to the sum of to * from' (Schoenemann, 1966).
 */
bool fit_rotation(Fit *fit, Buffer *transform, Error *error) {
    return flush(fit, error) && make_orthogonal(fit->sums, fit->workers, error) &&
           transform_write(transform, fit->sums, NULL, error);
}

void fit_free(Fit *fit) {
    grid_free(&fit->sums);
    grid_free(&fit->left);
    grid_free(&fit->right);
    deallocate(fit->first);
}
