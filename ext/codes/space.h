/* Code space: how each metric maps to the two things that codes can bound.
 *
 * The code distance of two vectors is their Euclidean distance, or minus their dot product. Cosine
 * maps to the Euclidean distance between vectors of unit length, and Hamming to its square. L1 has
 * no exact mapping: the Euclidean distance is only a lower bound on it. */
#pragma once

#include "base/memory.h"
#include "kernel/codes.h"
#include "kernel/metric.h"

/* Whether code space holds the metric's vectors at unit length, so that all zeros has no place. */
static inline bool metric_normalises(Metric metric) {
    switch (metric) {
    case METRIC_COSINE: return true;
    case METRIC_L2:
    case METRIC_DOT:
    case METRIC_L1:
    case METRIC_HAMMING: return false;
    }
    __builtin_unreachable();
}

/* Whether the metric's code distance is minus a dot product. */
static inline bool metric_uses_dot(Metric metric) {
    switch (metric) {
    case METRIC_DOT: return true;
    case METRIC_COSINE:
    case METRIC_L2:
    case METRIC_L1:
    case METRIC_HAMMING: return false;
    }
    __builtin_unreachable();
}

/* Whether an index with this metric may be an IVF. If not, all its chunks are flat. */
static inline bool metric_has_lists(Metric metric) {
    switch (metric) {
    case METRIC_COSINE:
    case METRIC_L2:
    case METRIC_DOT: return true;
    case METRIC_L1:
    case METRIC_HAMMING: return false;
    }
    __builtin_unreachable();
}

/* False for a vector that has no distance to anything. */
bool has_distance(Metric metric, const float *vector, int dim);

/* Writes the vector as it is in code space, if it has a distance; `out` may be `vector`. */
bool to_code_space(Metric metric, float *out, const float *vector, int dim);

/* Margins for rounding. UNIT_SLACK bounds how much scaling two vectors to unit length can change
 * their distance, and COSINE_SLACK bounds the error of metric_measure in a cosine. */
static const double UNIT_SLACK = 3e-7, COSINE_SLACK = 2e-11;

/* Turns bounds on a code distance into bounds on the metric's, infinite where they were NaN. */
static inline Bounds from_code_distance(Metric metric, Bounds code) {
    if (!(code.lower <= code.upper)) return (Bounds){-__builtin_inf(), __builtin_inf()};
    if (!metric_normalises(metric)) return code;
    double least = MAX(code.lower - UNIT_SLACK, 0), most = code.upper + UNIT_SLACK;
    return (Bounds){least * least / 2 - COSINE_SLACK, most * most / 2 + COSINE_SLACK};
}

/* The greatest code distance of a row within this distance. */
double to_code_distance(Metric metric, double distance);

/* Allocates a quantised query. Its bounds are certain until the caller lowers `error_share`. */
bool quantised_query_init(QuantisedQuery *quantised, Metric metric, int dim, Error *error);
void quantised_query_free(QuantisedQuery *quantised);

/* The kernel that bounds the query's code distance from the coarse plane. */
Prune *quantised_query_pruner(const QuantisedQuery *quantised);
