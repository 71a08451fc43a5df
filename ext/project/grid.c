#include "project/grid.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "kernel/kernel.h"

#include <math.h>

enum {
    DEPTH = 128,          /* rows multiplied at a time, so that a strip stays in the cache */
    THREAD_WORK = 1 << 22 /* multiplications that repay starting a thread */
};

/* The extra cache line keeps a column's cells from all falling in one set of the cache. */
bool grid_open(Grid *grid, size_t rows, size_t columns, Error *error) {
    size_t stride = round_up(columns, STRIP) + CACHE_LINE / sizeof(double);
    double *cells = allocate_aligned(round_up(rows, STRIP), stride * sizeof *cells, error);
    *grid = (Grid){cells, rows, columns, stride};
    return cells != NULL;
}

void grid_free(Grid *grid) {
    free_aligned(grid->cells);
    *grid = (Grid){0};
}

typedef struct {
    Grid sums, a, b;
} Product;

static void add_strips(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Product *product = context;
    Grid a = product->a, b = product->b;
    for (size_t column = begin * STRIP; column < end * STRIP; column += STRIP) {
        size_t top = a.cells == b.cells ? column : 0;
        for (size_t row = 0; row < a.rows; row += DEPTH)
            kernels.doubles->add_products(grid_row(product->sums, top) + column,
                                          grid_row(a, row) + top, round_up(a.columns, STRIP) - top,
                                          grid_row(b, row) + column, MIN(a.rows - row, DEPTH),
                                          a.stride);
    }
}

bool grid_add_product(Grid sums, Grid a, Grid b, Workers workers, Error *error) {
    size_t useful = a.rows * a.columns * a.columns / THREAD_WORK + 1;
    Work work = {.count = divide_up(b.columns, STRIP),
                 .grain = 1,
                 .threads = (int)MIN((size_t)workers.threads, useful),
                 .run = add_strips,
                 .context = &(Product){sums, a, b},
                 .progress = workers.progress};
    return parallel_run(work, error);
}

void grid_transpose(Grid grid) {
    for (size_t i = 0; i < grid.rows; i++)
        for (size_t j = 0; j < i; j++) {
            double lower = grid_row(grid, i)[j];
            grid_row(grid, i)[j] = grid_row(grid, j)[i];
            grid_row(grid, j)[i] = lower;
        }
}

void grid_rescale(Grid grid) {
    size_t count = grid.rows * grid.stride;
    double largest = 0;
    for (size_t i = 0; i < count; i++) largest = MAX(largest, fabs(grid.cells[i]));
    double factor = largest > 0 ? ldexp(1, -ilogb(largest)) : 1;
    for (size_t i = 0; i < count; i++) grid.cells[i] *= factor;
}

static double length_of(const double *vector, size_t count) {
    return sqrt(kernels.doubles->dot(vector, vector, count));
}

/* A pass that cancels much of the row leaves mostly rounding error, which a second removes. */
double grid_orthonormalize(Grid grid, size_t first, size_t row) {
    size_t count = grid.columns;
    double *vector = grid_row(grid, row), before = length_of(vector, count), after = before;
    for (int pass = 0; pass == 0 || (pass == 1 && after < before / 2); pass++) {
        for (size_t i = first; i < row; i++) {
            const double *other = grid_row(grid, i);
            kernels.doubles->add_multiple(vector, -kernels.doubles->dot(vector, other, count),
                                          other, count);
        }
        after = length_of(vector, count);
    }
    double factor = after > 1e-100 ? 1 / after : 0;
    for (size_t i = 0; i < count; i++) vector[i] *= factor;
    return factor > 0 ? after / before : 0;
}

void grid_randomize(Grid grid, size_t row) {
    Random random = {random_mix(row)};
    for (size_t i = 0; i < grid.columns; i++) grid_row(grid, row)[i] = random_unit(&random) - 0.5;
}

void grid_choose_sign(Grid grid, size_t row) {
    double *vector = grid_row(grid, row), largest = 0;
    for (size_t i = 0; i < grid.columns; i++)
        if (fabs(vector[i]) > fabs(largest)) largest = vector[i];
    for (size_t i = 0; i < grid.columns && largest < 0; i++) vector[i] = -vector[i];
}
