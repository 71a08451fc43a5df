/* Householder reflections make the matrix tridiagonal. There, bisection finds each eigenvalue and
 * inverse iteration its vector, which is then reflected back. So only the first step takes cubic
 * time when few vectors are wanted. See Golub and Van Loan, Matrix Computations, chapter 8. */
#include "project/eigen.h"

#include "base/memory.h"
#include "kernel/kernel.h"

#include <float.h>
#include <math.h>

enum { BISECTIONS = 54, ITERATIONS = 3, REFLECTED_AT_ONCE = 16 };

/* Both are shares of the matrix's norm. A shift just clear of rounding error magnifies the vectors
 * of a repeated eigenvalue alike. Those of close eigenvalues must be kept orthogonal by hand. */
static const double CLEARANCE = 1e-13, CLOSE = 1e-6;

typedef struct {
    size_t size;
    double *diagonal;
    double *beside; /* beside[i] joins i - 1 and i; the first and the one after the last are 0 */
    double norm;    /* no eigenvalue is larger in magnitude */
} Tridiagonal;

/* Turns x into the v whose reflection, I - v v', takes x to a multiple of the last axis. Returns
 * that multiple. */
static double make_reflection(double *x, size_t count) {
    double length = sqrt(kernels.doubles->dot(x, x, count)), last = x[count - 1];
    double factor = length > 1e-100 ? 1 / sqrt(length * (length + fabs(last))) : 0;
    x[count - 1] += copysign(length, last);
    for (size_t i = 0; i < count; i++) x[i] *= factor;
    return -copysign(length, last);
}

/* Reflects both sides of the first `count` rows and columns, as an update of rank two. */
static void reflect_corner(Grid matrix, const double *v, size_t count, double *w) {
    const DoubleKernels *loops = kernels.doubles;
    for (size_t i = 0; i < count; i++) {
        w[i] = loops->dot(grid_row(matrix, i), v, i + 1);
        loops->add_multiple(w, v[i], grid_row(matrix, i), i);
    }
    loops->add_multiple(w, -loops->dot(w, v, count) / 2, v, count);
    for (size_t i = 0; i < count; i++) {
        loops->add_multiple(grid_row(matrix, i), -v[i], w, i + 1);
        loops->add_multiple(grid_row(matrix, i), -w[i], v, i + 1);
    }
}

/* Leaves each row's reflection in the part of the row that it has cleared. */
static bool tridiagonalize(Grid matrix, Tridiagonal *band, double *scratch, Progress *progress,
                           Error *error) {
    band->norm = 1; /* the matrix is rescaled, so only one of zeros has less */
    for (size_t i = band->size; i-- && progress_poll(progress, error);) {
        double *row = grid_row(matrix, i);
        band->diagonal[i] = row[i];
        if (i) band->beside[i] = make_reflection(row, i);
        reflect_corner(matrix, row, i, scratch);
        double radius = fabs(band->beside[i]) + fabs(band->beside[i + 1]);
        band->norm = MAX(band->norm, fabs(row[i]) + radius);
    }
    return !failed(error);
}

static double away_from_zero(const Tridiagonal *band, double pivot) {
    return copysign(MAX(fabs(pivot), DBL_EPSILON * band->norm), pivot);
}

/* By Sylvester's law of inertia, the pivots have the signs of the shifted eigenvalues. */
static size_t count_above(const Tridiagonal *band, double shift) {
    size_t count = 0;
    double pivot = 1;
    for (size_t i = 0; i < band->size; i++) {
        pivot = band->diagonal[i] - shift - band->beside[i] * band->beside[i] / pivot;
        pivot = away_from_zero(band, pivot);
        count += pivot > 0;
    }
    return count;
}

static double find_eigenvalue(const Tridiagonal *band, size_t rank) {
    double value = 0, step = band->norm;
    for (int i = 0; i < BISECTIONS; i++) {
        step /= 2;
        value += count_above(band, value) > rank ? step : -step;
    }
    return value;
}

/* The factors of three unknowns in a row, and the right-hand side. */
typedef struct {
    double first, second, third, right;
} Equation;

/* Replaces x with the solution of (band - shift I) y = x, by elimination with partial pivoting. */
static void solve(const Tridiagonal *band, double shift, double *x, Equation *upper) {
    size_t last = band->size - 1;
    Equation rest = {band->diagonal[0] - shift, band->beside[1], 0, x[0]};
    for (size_t i = 1; i <= last; i++) {
        Equation next = {band->beside[i], band->diagonal[i] - shift, band->beside[i + 1], x[i]};
        bool swap = fabs(next.first) > fabs(rest.first);
        Equation pivot = upper[i - 1] = swap ? next : rest, other = swap ? rest : next;
        double factor = other.first / away_from_zero(band, pivot.first);
        rest = (Equation){other.second - factor * pivot.second, other.third - factor * pivot.third,
                          0, other.right - factor * pivot.right};
    }
    upper[last] = rest;
    double second = 0, third = 0;
    for (size_t i = band->size; i--;) {
        double sum = upper[i].right - upper[i].second * second - upper[i].third * third;
        third = second;
        second = x[i] = sum / away_from_zero(band, upper[i].first);
    }
}

static bool iterate(const Tridiagonal *band, Grid vectors, double *values, Progress *progress,
                    Error *error) {
    Equation *upper = allocate(band->size, sizeof *upper, error);
    size_t first_close = 0;
    for (size_t i = 0; upper && i < vectors.rows && progress_poll(progress, error); i++) {
        values[i] = find_eigenvalue(band, i);
        while (values[first_close] - values[i] > CLOSE * band->norm) first_close++;
        grid_randomize(vectors, i);
        for (int round = 0; round < ITERATIONS; round++) {
            solve(band, values[i] + CLEARANCE * band->norm, grid_row(vectors, i), upper);
            grid_orthonormalize(vectors, first_close, i);
        }
    }
    deallocate(upper);
    return !failed(error);
}

/* A few vectors go together, so that each reflection is fetched once for all of them. */
static bool reflect_back(Grid reflections, Grid vectors, Progress *progress, Error *error) {
    const DoubleKernels *loops = kernels.doubles;
    for (size_t first = 0; first < vectors.rows; first += REFLECTED_AT_ONCE) {
        for (size_t count = 1; count < reflections.rows; count++) {
            const double *v = grid_row(reflections, count);
            for (size_t i = first; i < MIN(first + REFLECTED_AT_ONCE, vectors.rows); i++) {
                double *vector = grid_row(vectors, i);
                loops->add_multiple(vector, -loops->dot(vector, v, count), v, count);
            }
        }
        if (!progress_poll(progress, error)) return false;
    }
    return true;
}

bool find_eigenvectors(Grid matrix, Grid vectors, Progress *progress, Error *error) {
    size_t size = matrix.rows;
    double *scratch = allocate(3 * size + 1, sizeof *scratch, error);
    if (!scratch) return false;
    Tridiagonal band = {.size = size, .diagonal = scratch + size, .beside = scratch + 2 * size};
    grid_rescale(matrix);
    bool done = tridiagonalize(matrix, &band, scratch, progress, error) &&
                iterate(&band, vectors, scratch, progress, error) &&
                reflect_back(matrix, vectors, progress, error);
    deallocate(scratch);
    return done;
}
