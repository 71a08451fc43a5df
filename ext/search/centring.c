#include "search/centring.h"

#include "kernel/kernel.h"

#include <string.h>

bool centre_at_mean(Matrix vectors, float *centre, Error *error) {
    double *sums = allocate((size_t)vectors.dim, sizeof *sums, error);
    if (!sums) return false;
    for (size_t row = 0; row < vectors.count; row++)
        kernels.elements->add(sums, matrix_row(vectors, row), 1, vectors.dim);
    for (int i = 0; i < vectors.dim; i++) centre[i] = (float)(sums[i] / (double)vectors.count);
    free(sums);
    return true;
}

void centre_drop_if_useless(Matrix vectors, float *centre) {
    size_t nearer = 0;
    for (size_t row = 0; row < vectors.count; row++) {
        Products sums = kernels.measure->products(matrix_row(vectors, row), centre, vectors.dim);
        nearer += 2 * sums.ab > sums.bb;
    }
    if (2 * nearer <= vectors.count) memset(centre, 0, (size_t)vectors.dim * sizeof *centre);
}

void centre_prefer(Matrix vectors, float *centre, const float *other) {
    enum { SAMPLES = 8 };
    double apart = kernels.measure->squared_l2(centre, other, vectors.dim);
    for (size_t i = 0; i < SAMPLES; i++) {
        const float *row = matrix_row(vectors, i * vectors.count / SAMPLES);
        if (apart > 0.05 * kernels.measure->squared_l2(row, centre, vectors.dim)) return;
    }
    memcpy(centre, other, (size_t)vectors.dim * sizeof *centre);
}
