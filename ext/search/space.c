#include "search/space.h"

#include "kernel/arithmetic.h"
#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

bool space_embed(Metric metric, float *out, const float *vector, int dim) {
    if (metric != METRIC_COSINE) {
        if (out != vector) memcpy(out, vector, (size_t)dim * sizeof *out);
        return true;
    }
    double norm = vector_norm(vector, dim);
    if (norm > 0) kernels.elements->scale(out, vector, 1 / norm, dim);
    return norm > 0;
}

double space_reach(Metric metric, double distance) {
    if (metric != METRIC_COSINE) return distance;
    return sqrt(2 * (MAX(distance, 0) + COSINE_SLACK)) + UNIT_SLACK;
}

bool aim_init(Aim *aim, Metric metric, int dim, Error *error) {
    *aim = (Aim){.dim = dim, .dot = metric == METRIC_DOT, .doubt = 1};
    aim->scaled =
        allocate_aligned(code_span(dim), sizeof *aim->scaled + sizeof *aim->levels, error);
    if (aim->scaled) aim->levels = (int8_t *)(aim->scaled + code_span(dim));
    return aim->scaled != NULL;
}

void aim_free(Aim *aim) {
    free_aligned(aim->scaled);
    aim->scaled = NULL;
}
