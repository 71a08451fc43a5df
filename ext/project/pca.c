/* Block Lanczos with thick restarts. Each round multiplies a few new directions by the covariance
 * matrix, solves the small eigenproblem within all the directions held, keeps the best, and takes
 * the errors of those as the next new directions. */
#include "project/pca.h"

#include "base/memory.h"
#include "kernel/kernel.h"
#include "project/covariance.h"
#include "project/eigen.h"

#include <math.h>
#include <string.h>

enum { KEPT = 2 * DIRECTIONS, BASIS = KEPT + DIRECTIONS, AXES = 2 };

typedef struct {
    size_t dim, count;
    double *vectors; /* orthonormal */
    double *images;  /* each vector times the covariance matrix */
    double *spare;
} Basis;

static Grid grid_of(const Basis *basis) {
    return (Grid){basis->vectors, BASIS, basis->dim, basis->dim};
}

/* Adds the vector after the last, less what the basis spans already, unless nothing is left. */
static void extend(Basis *basis) {
    basis->count += grid_orthonormalize(grid_of(basis), 0, basis->count) > 1e-10;
}

static void recombine(const Basis *basis, double *rows, Grid mixes) {
    size_t dim = basis->dim;
    memset(basis->spare, 0, mixes.rows * dim * sizeof *rows);
    for (size_t i = 0; i < mixes.rows; i++)
        for (size_t j = 0; j < basis->count; j++)
            kernels.doubles->add_multiple(basis->spare + i * dim, grid_row(mixes, i)[j],
                                          rows + j * dim, dim);
    memcpy(rows, basis->spare, mixes.rows * dim * sizeof *rows);
}

/* Variances and covariances along the basis's vectors. */
static double product(const Basis *basis, size_t i, size_t j) {
    return kernels.doubles->dot(basis->vectors + i * basis->dim, basis->images + j * basis->dim,
                                basis->dim);
}

/* Turns the basis to the directions of most variance within it, and drops the rest. */
static bool keep_best(Basis *basis, Progress *progress, Error *error) {
    Grid matrix = {0}, mixes = {0};
    bool done = grid_open(&matrix, basis->count, basis->count, error) &&
                grid_open(&mixes, MIN(basis->count, KEPT), basis->count, error);
    for (size_t i = 0; done && i < basis->count; i++)
        for (size_t j = 0; j <= i; j++) grid_row(matrix, i)[j] = product(basis, i, j);
    done = done && find_eigenvectors(matrix, mixes, progress, error);
    if (done) {
        recombine(basis, basis->vectors, mixes);
        recombine(basis, basis->images, mixes);
        basis->count = mixes.rows;
    }
    grid_free(&matrix);
    grid_free(&mixes);
    return done;
}

/* Extends the basis by its best vectors' errors, unless the axes are as right as float32 allows. */
static void add_errors(Basis *basis) {
    size_t dim = basis->dim, wanted = MIN(basis->count, DIRECTIONS), kept = basis->count;
    bool settled = true;
    for (size_t i = 0; i < wanted && (i < AXES || !settled); i++) {
        double *residual = basis->vectors + basis->count * dim;
        memcpy(residual, basis->images + i * dim, dim * sizeof *residual);
        double variance = product(basis, i, i);
        kernels.doubles->add_multiple(residual, -variance, basis->vectors + i * dim, dim);
        double allowed = 1e-5 * variance + 3e-7 * product(basis, 0, 0);
        settled = settled && sqrt(kernels.doubles->dot(residual, residual, dim)) <= allowed;
        extend(basis);
    }
    if (settled) basis->count = kept;
}

static bool find_axes(Basis *basis, Covariance *covariance, int rounds, Error *error) {
    size_t dim = basis->dim, known = 0;
    for (size_t i = 0; i < MIN(dim, DIRECTIONS); i++) {
        grid_randomize(grid_of(basis), basis->count);
        extend(basis);
    }
    for (int round = 0; round < rounds && known < basis->count; round++) {
        if (!covariance_apply(covariance, basis->vectors + known * dim, basis->count - known,
                              basis->images + known * dim, error) ||
            !keep_best(basis, covariance->progress, error))
            return false;
        known = basis->count;
        add_errors(basis);
    }
    return true;
}

bool pca(Matrix rows, int rounds, Projection options, Point *points, Error *error) {
    size_t dim = (size_t)rows.dim;
    Basis basis = {.dim = dim, .vectors = allocate(2 * BASIS + KEPT, dim * sizeof(double), error)};
    if (!basis.vectors) return false;
    basis.images = basis.vectors + BASIS * dim;
    basis.spare = basis.images + BASIS * dim;

    Covariance covariance;
    bool done = covariance_open(&covariance, rows, options, error) &&
                find_axes(&basis, &covariance, rounds, error);
    for (size_t axis = 0; axis < AXES; axis++) grid_choose_sign(grid_of(&basis), axis);
    done = done && covariance_scores(&covariance, basis.vectors, points, error);
    covariance_close(&covariance);
    deallocate(basis.vectors);
    return done;
}
