#include "codes/centring.h"

#include "base/checksum.h"
#include "base/random.h"
#include "kernel/kernel.h"

#include <float.h>
#include <math.h>
#include <string.h>

bool centroid_at_mean(Matrix vectors, float *centroid, Error *error) {
    double *sums = allocate((size_t)vectors.dim, sizeof *sums, error);
    if (!sums) return false;
    for (size_t row = 0; row < vectors.count; row++)
        kernels.elements->add(sums, matrix_row(vectors, row), 1, vectors.dim);
    for (int i = 0; i < vectors.dim; i++) centroid[i] = (float)(sums[i] / (double)vectors.count);
    deallocate(sums);
    return true;
}

bool centroid_drop_if_useless(Matrix vectors, float *centroid) {
    size_t nearer = 0;
    for (size_t row = 0; row < vectors.count; row++) {
        Products sums = kernels.measure->products(matrix_row(vectors, row), centroid, vectors.dim);
        nearer += 2 * sums.ab > sums.bb;
    }
    bool useless = 2 * nearer <= vectors.count;
    if (useless) memset(centroid, 0, (size_t)vectors.dim * sizeof *centroid);
    return useless;
}

bool centroid_is_near(Matrix vectors, const float *centroid, const float *other) {
    enum { SAMPLES = 8 };
    double apart = kernels.measure->squared_l2(centroid, other, vectors.dim);
    for (size_t i = 0; i < SAMPLES; i++) {
        const float *row = matrix_row(vectors, i * vectors.count / SAMPLES);
        if (apart > 0.06 * kernels.measure->squared_l2(row, centroid, vectors.dim)) return false;
    }
    return true;
}

/* Draws uniform noise with a mean of 0 and a variance of 1. */
static double draw_noise(Random *random) {
    return sqrt(12) * (random_unit(random) - 0.5);
}

/* Noise that is the same in all directions would be too weak in those where the rows vary most, so
 * a quarter of its variance is a random mix of the rows' own residuals. The seed depends on every
 * bit of the mean, and so cannot be found again once a row is gone. */
bool centroid_blur(Matrix vectors, float *mean, double strength, Error *error) {
    int dim = vectors.dim;
    double *mix = allocate((size_t)dim, sizeof *mix, error);
    if (!mix) return false;
    Random random = {checksum(mean, (size_t)dim * sizeof *mean, 0)};
    double count = (double)vectors.count, squares = 0, weights = 0;
    for (size_t row = 0; row < vectors.count; row++) {
        double weight = draw_noise(&random) / sqrt(count);
        kernels.elements->add(mix, matrix_row(vectors, row), weight, dim);
        squares += kernels.measure->squared_l2(matrix_row(vectors, row), mean, dim);
        weights += weight;
    }
    double share = MIN(strength / count, 0.25), deviation = sqrt(0.75 * squares / count / dim);
    for (int i = 0; squares > 0 && i < dim; i++) {
        double noise = (mix[i] - weights * mean[i]) / 2 + deviation * draw_noise(&random);
        mean[i] = (float)MIN(MAX(mean[i] + share * noise, -FLT_MAX), FLT_MAX);
    }
    deallocate(mix);
    return true;
}
