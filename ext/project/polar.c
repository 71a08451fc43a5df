/* If M = U S V' is the singular value decomposition, the answer is U V'. The columns of V are the
 * eigenvectors of M'M, and those of U are their images under M, at length 1. Squaring M blurs its
 * small singular values, so one-sided Jacobi rotations then make the images orthogonal again. */
#include "project/polar.h"

#include "base/memory.h"
#include "kernel/kernel.h"
#include "project/eigen.h"

#include <math.h>

enum { MAX_SWEEPS = 8 };

/* Squared lengths of images, as shares of the longest: squaring leaves those above the first
 * sharp, and those below the second are rounding error. */
static const double SHARP = 1e-6, NEGLIGIBLE = 1e-28;

typedef struct {
    Grid vectors, images; /* as rows */
} Pairs;

static void clear(Grid grid) {
    memset(grid.cells, 0, grid.rows * grid.stride * sizeof *grid.cells);
}

static double row_dot(Grid grid, size_t i, size_t j) {
    return kernels.doubles->dot(grid_row(grid, i), grid_row(grid, j), grid.columns);
}

static bool find_pairs(Pairs pairs, Grid matrix, Workers workers, Error *error) {
    Grid square = pairs.images;
    if (!grid_add_product(square, matrix, matrix, workers, error) ||
        !find_eigenvectors(square, pairs.vectors, workers.progress, error))
        return false;
    clear(pairs.images);
    grid_transpose(matrix);
    grid_transpose(pairs.vectors);
    bool done = grid_add_product(pairs.images, pairs.vectors, matrix, workers, error);
    grid_transpose(pairs.vectors);
    return done;
}

static void rotate_rows(Grid grid, size_t i, size_t j, double cosine, double sine) {
    double *a = grid_row(grid, i), *b = grid_row(grid, j);
    for (size_t k = 0; k < grid.columns; k++) {
        double first = a[k];
        a[k] = cosine * first + sine * b[k];
        b[k] = cosine * b[k] - sine * first;
    }
}

/* Makes two images orthogonal, with the longer one first. Returns whether they were not. */
static bool rotate_pair(Pairs pairs, size_t i, size_t j, double negligible) {
    double ii = row_dot(pairs.images, i, i), jj = row_dot(pairs.images, j, j);
    double ij = row_dot(pairs.images, i, j);
    if (MAX(ii, jj) <= negligible || (ij * ij <= 1e-18 * ii * jj && jj <= 2 * ii)) return false;
    double angle = atan2(2 * ij, ii - jj) / 2, cosine = cos(angle), sine = sin(angle);
    rotate_rows(pairs.images, i, j, cosine, sine);
    rotate_rows(pairs.vectors, i, j, cosine, sine);
    return true;
}

static bool sharpen(Pairs pairs, Progress *progress, Error *error) {
    size_t size = pairs.images.rows, first = 0;
    double longest = row_dot(pairs.images, 0, 0), negligible = NEGLIGIBLE * longest;
    while (first < size && row_dot(pairs.images, first, first) > SHARP * longest) first++;
    bool rotated = true;
    for (int sweep = 0; sweep < MAX_SWEEPS && rotated; sweep++) {
        rotated = false;
        for (size_t i = first; i < size; i++) {
            for (size_t j = i + 1; j < size; j++) rotated |= rotate_pair(pairs, i, j, negligible);
            if (!progress_poll(progress, error)) return false;
        }
    }
    return true;
}

/* Where the matrix is singular, any direction that is still free serves as the image. */
static bool orthonormalize_images(Grid images, Progress *progress, Error *error) {
    for (size_t i = 0; i < images.rows && progress_poll(progress, error); i++) {
        if (grid_orthonormalize(images, 0, i) > 1e-8) continue;
        grid_randomize(images, i);
        grid_orthonormalize(images, 0, i);
    }
    return !failed(error);
}

bool make_orthogonal(Grid matrix, Workers workers, Error *error) {
    Pairs pairs = {0};
    grid_rescale(matrix);
    bool done = grid_open(&pairs.vectors, matrix.rows, matrix.rows, error) &&
                grid_open(&pairs.images, matrix.rows, matrix.rows, error) &&
                find_pairs(pairs, matrix, workers, error) &&
                sharpen(pairs, workers.progress, error) &&
                orthonormalize_images(pairs.images, workers.progress, error);
    clear(matrix);
    done = done && grid_add_product(matrix, pairs.images, pairs.vectors, workers, error);
    grid_free(&pairs.vectors);
    grid_free(&pairs.images);
    return done;
}
