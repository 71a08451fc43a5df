#include "codes/exposure.h"

#include "kernel/kernel.h"

#include <math.h>

bool exposure_init(Exposure *exposure, int dim, Error *error) {
    *exposure = (Exposure){.dim = dim, .nearest_remaining = INFINITY, .nearest_removed = INFINITY};
    exposure->sum = allocate((size_t)dim, sizeof *exposure->sum, error);
    return exposure->sum != NULL;
}

void exposure_free(Exposure *exposure) {
    deallocate(exposure->sum);
    array_free(&exposure->removed);
}

/* Adds a row's residual to `sum`. It decodes only the coarse plane, whose error is small beside the
 * noise in a centroid. */
static void add_residual(float *restrict sum, const Chunk *chunk, size_t row) {
    size_t half = code_bytes(chunk->dim), pairs = (size_t)chunk->dim - half;
    const uint8_t *coarse = chunk->codes.coarse + row * half;
    float step = 16 * chunk->codes.steps[row];
    float least = chunk->codes.offsets[row] + 7.5F * chunk->codes.steps[row];
    for (size_t i = 0; i < half; i++) sum[i] += least + step * (float)(coarse[i] & 0x0F);
    for (size_t i = 0; i < pairs; i++) sum[half + i] += least + step * (float)(coarse[i] >> 4);
}

void exposure_add_remaining(Exposure *exposure, const Chunk *chunk, size_t row, bool sealed) {
    exposure->nearest_remaining = MIN(chunk->codes.norms[row], exposure->nearest_remaining);
    if (sealed) add_residual(exposure->sum, chunk, row);
}

bool exposure_add_removed(Exposure *exposure, const Chunk *chunk, size_t row, bool sealed,
                          Error *error) {
    exposure->nearest_removed = MIN(chunk->codes.norms[row], exposure->nearest_removed);
    if (!sealed) return true;
    size_t dim = (size_t)exposure->dim;
    float *residual = array_extend(&exposure->removed, dim, error);
    if (residual) add_residual(memset(residual, 0, dim * sizeof *residual), chunk, row);
    return residual != NULL;
}

/* The cosine of a random guess is about 1 / sqrt(dim). A row too extreme to code gives NaN, and
 * counts as exposed. */
static bool is_recovered(const Exposure *exposure, const float *residual) {
    double most_cosine = MIN(0.3 + 1 / sqrt(exposure->dim), 0.9);
    Products sums = kernels.measure->products(exposure->sum, residual, exposure->dim);
    return !(-sums.ab <= most_cosine * sqrt(sums.aa) * sqrt(sums.bb));
}

/* A zero centroid says nothing. One that is much nearer to a removed row than to any other is all
 * but a copy of that row, as the centroid of a new tail is of its first. */
bool exposure_is_high(const Exposure *exposure, const float *centroid) {
    if (kernels.measure->dot(centroid, centroid, exposure->dim) == 0) return false;
    if (2 * exposure->nearest_removed < exposure->nearest_remaining) return true;
    const float *removed = exposure->removed.items;
    for (size_t at = 0; at < exposure->removed.count; at += (size_t)exposure->dim)
        if (is_recovered(exposure, removed + at)) return true;
    return false;
}

bool exposure_if_shared(const Chunk *chunk, const float *other_mean, Error *error) {
    Exposure exposure;
    if (exposure_init(&exposure, chunk->dim, error))
        kernels.elements->combine(exposure.sum, other_mean, 1, chunk->centroid, -1, chunk->dim);
    exposure.nearest_remaining = 0;
    for (size_t row = 0; row < chunk->rows && !failed(error); row++)
        exposure_add_removed(&exposure, chunk, row, true, error);
    bool high = failed(error) || exposure_is_high(&exposure, chunk->centroid);
    exposure_free(&exposure);
    return high;
}
