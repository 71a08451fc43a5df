#include "codes/space.h"

#include "kernel/arithmetic.h"
#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

bool has_distance(Metric metric, const float *vector, int dim) {
    return !metric_normalises(metric) || vector_norm(vector, dim) > 0;
}

bool to_code_space(Metric metric, float *out, const float *vector, int dim) {
    if (!metric_normalises(metric)) {
        if (out != vector) memcpy(out, vector, (size_t)dim * sizeof *out);
        return true;
    }
    double norm = vector_norm(vector, dim);
    if (norm > 0) kernels.elements->scale(out, vector, 1 / norm, dim);
    return norm > 0;
}

double to_code_distance(Metric metric, double distance) {
    if (!metric_normalises(metric)) return distance;
    return sqrt(2 * (MAX(distance, 0) + COSINE_SLACK)) + UNIT_SLACK;
}

bool quantised_query_init(QuantisedQuery *quantised, Metric metric, int dim, Error *error) {
    *quantised = (QuantisedQuery){
        .dim = dim, .dot = metric_uses_dot(metric), .l1 = metric == METRIC_L1, .error_share = 1};
    quantised->scaled = allocate_aligned(
        code_span(dim), sizeof *quantised->scaled + sizeof *quantised->levels, error);
    if (quantised->scaled) quantised->levels = (int8_t *)(quantised->scaled + code_span(dim));
    return quantised->scaled != NULL;
}

void quantised_query_free(QuantisedQuery *quantised) {
    free_aligned(quantised->scaled);
    quantised->scaled = NULL;
}

Prune *quantised_query_pruner(const QuantisedQuery *quantised) {
    return quantised->l1 ? kernels.l1->prune : kernels.bounds->prune;
}
