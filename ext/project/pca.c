/* Block Lanczos with thick restarts. Each round multiplies a few new directions by the covariance
 * matrix, solves the small eigenproblem within all the directions held, keeps the best, and takes
 * the errors of those as the next new directions. */
#include "project/pca.h"

#include "base/memory.h"
#include "base/random.h"
#include "project/covariance.h"

#include <math.h>
#include <string.h>

enum { KEPT = 2 * DIRECTIONS, BASIS = KEPT + DIRECTIONS, AXES = 2 };

typedef double Square[BASIS][BASIS];

typedef struct {
    size_t dim, count;
    double *vectors; /* orthonormal */
    double *images;  /* each vector times the covariance matrix */
    double *spare;
    double variances[KEPT];
} Basis;

static double dot(const double *a, const double *b, size_t dim) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= dim; i += 4)
        for (size_t lane = 0; lane < 4; lane++) sums[lane] += a[i + lane] * b[i + lane];
    for (; i < dim; i++) sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static void add_multiple(double *to, double factor, const double *from, size_t dim) {
    for (size_t i = 0; i < dim; i++) to[i] += factor * from[i];
}

static void turn(double *a, double *b, double cosine, double sine) {
    double first = *a;
    *a = cosine * first - sine * *b;
    *b = sine * first + cosine * *b;
}

/* Jacobi's method: leaves the eigenvalues on the diagonal, and the eigenvectors as rows. */
static void diagonalize(Square matrix, Square vectors, size_t size) {
    double trace = 0;
    for (size_t i = 0; i < size; i++) vectors[i][i] = 1, trace += fabs(matrix[i][i]);
    for (size_t turns = 1; turns > 0;) {
        turns = 0;
        for (size_t p = 0; p < size; p++)
            for (size_t q = p + 1; q < size; q++) {
                if (!(fabs(matrix[p][q]) > 1e-12 * trace)) continue;
                double angle = atan(2 * matrix[p][q] / (matrix[q][q] - matrix[p][p])) / 2;
                double c = cos(angle), s = sin(angle);
                for (size_t i = 0; i < size; i++) turn(&matrix[p][i], &matrix[q][i], c, s);
                for (size_t i = 0; i < size; i++) turn(&matrix[i][p], &matrix[i][q], c, s);
                for (size_t i = 0; i < size; i++) turn(&vectors[p][i], &vectors[q][i], c, s);
                matrix[p][q] = matrix[q][p] = 0;
                turns++;
            }
    }
}

/* Adds the vector after the last, less what the basis spans already, unless nothing is left. */
static void extend(Basis *basis) {
    size_t dim = basis->dim;
    double *vector = basis->vectors + basis->count * dim, before = dot(vector, vector, dim);
    for (size_t i = 0; i < 2 * basis->count; i++) { /* twice over, for rounding */
        const double *other = basis->vectors + i % basis->count * dim;
        add_multiple(vector, -dot(vector, other, dim), other, dim);
    }
    double after = dot(vector, vector, dim), factor = after > 1e-20 * before ? 1 / sqrt(after) : 0;
    for (size_t d = 0; d < dim; d++) vector[d] *= factor;
    basis->count += factor > 0;
}

static void recombine(const Basis *basis, double *rows, const double *const *mixes, size_t count) {
    size_t dim = basis->dim;
    memset(basis->spare, 0, count * dim * sizeof *rows);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < basis->count; j++)
            add_multiple(basis->spare + i * dim, mixes[i][j], rows + j * dim, dim);
    memcpy(rows, basis->spare, count * dim * sizeof *rows);
}

/* Turns the basis to the directions of most variance within it, and drops the rest. */
static void keep_best(Basis *basis) {
    size_t dim = basis->dim, kept = MIN(basis->count, KEPT);
    Square matrix = {0}, vectors = {0};
    for (size_t i = 0; i < basis->count; i++)
        for (size_t j = 0; j <= i; j++)
            matrix[i][j] = matrix[j][i] =
                dot(basis->vectors + i * dim, basis->images + j * dim, dim);
    diagonalize(matrix, vectors, basis->count);

    const double *mixes[KEPT];
    for (size_t i = 0; i < kept; i++) {
        size_t best = 0;
        for (size_t j = 1; j < basis->count; j++)
            if (matrix[j][j] > matrix[best][best]) best = j;
        mixes[i] = vectors[best];
        basis->variances[i] = matrix[best][best];
        matrix[best][best] = -INFINITY;
    }
    recombine(basis, basis->vectors, mixes, kept);
    recombine(basis, basis->images, mixes, kept);
    basis->count = kept;
}

/* Extends the basis by its best vectors' errors, unless the axes are as right as float32 allows. */
static void add_errors(Basis *basis) {
    size_t dim = basis->dim, wanted = MIN(basis->count, DIRECTIONS), kept = basis->count;
    bool settled = true;
    for (size_t i = 0; i < wanted && (i < AXES || !settled); i++) {
        double *residual = basis->vectors + basis->count * dim;
        memcpy(residual, basis->images + i * dim, dim * sizeof *residual);
        add_multiple(residual, -basis->variances[i], basis->vectors + i * dim, dim);
        double allowed = 1e-5 * basis->variances[i] + 3e-7 * basis->variances[0];
        settled = settled && sqrt(dot(residual, residual, dim)) <= allowed;
        extend(basis);
    }
    if (settled) basis->count = kept;
}

static bool find_axes(Basis *basis, Covariance *covariance, int rounds, Error *error) {
    size_t dim = basis->dim, known = 0;
    Random random = {0};
    while (basis->count < MIN(dim, DIRECTIONS)) {
        double *vector = basis->vectors + basis->count * dim;
        for (size_t d = 0; d < dim; d++) vector[d] = random_unit(&random) - 0.5;
        extend(basis);
    }
    for (int round = 0; round < rounds && known < basis->count; round++) {
        if (!covariance_apply(covariance, basis->vectors + known * dim, basis->count - known,
                              basis->images + known * dim, error))
            return false;
        keep_best(basis);
        if (!progress_poll(covariance->progress, error)) return false;
        known = basis->count;
        add_errors(basis);
    }
    return true;
}

static void choose_sign(double *axis, size_t dim) {
    double largest = 0;
    for (size_t d = 0; d < dim; d++)
        if (fabs(axis[d]) > fabs(largest)) largest = axis[d];
    for (size_t d = 0; d < dim && largest < 0; d++) axis[d] = -axis[d];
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
    for (size_t axis = 0; axis < AXES; axis++) choose_sign(basis.vectors + axis * dim, dim);
    done = done && covariance_scores(&covariance, basis.vectors, points, error);
    covariance_close(&covariance);
    deallocate(basis.vectors);
    return done;
}
