/* Matrices of doubles, padded with zeros for the loops of kernel/doubles.h. */
#pragma once

#include "base/progress.h"

/* A zeroed one can be freed. */
typedef struct {
    double *cells;
    size_t rows, columns, stride;
} Grid;

/* What a long calculation may use. */
typedef struct {
    int threads;
    Progress *progress;
} Workers;

/* Makes a matrix of zeros. */
bool grid_open(Grid *grid, size_t rows, size_t columns, Error *error);
void grid_free(Grid *grid);

static inline double *grid_row(Grid grid, size_t row) {
    return grid.cells + row * grid.stride;
}

/* Adds a's transpose times b to `sums`. All three have the same number of columns. If a and b are
 * one matrix the result is symmetric, and only its lower triangle is computed. */
bool grid_add_product(Grid sums, Grid a, Grid b, Workers workers, Error *error);

/* Transposes a square matrix. */
void grid_transpose(Grid grid);

/* Scales a matrix so that its largest magnitude is about 1, unless it is all zeros. */
void grid_rescale(Grid grid);

/* Makes a row orthogonal to the orthonormal rows from `first` up to it, and then of length 1.
 * Returns the share of its length that was left; if that is 0, so is the row. */
double grid_orthonormalize(Grid grid, size_t first, size_t row);

/* Fills a row with noise that depends only on its number. */
void grid_randomize(Grid grid, size_t row);

/* Negates a row if its element of largest magnitude is negative. */
void grid_choose_sign(Grid grid, size_t row);
