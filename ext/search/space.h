/* Codes know only Euclidean distances and dot products, which they call the reach. This maps each
 * metric to them: cosine is the Euclidean distance between vectors of unit length. */
#pragma once

#include "base/memory.h"
#include "kernel/codes.h"
#include "kernel/metric.h"

/* Writes the vector as codes see it; `out` may be `vector`. False for one with no distance to
 * anything: all zeros under cosine. */
bool space_embed(Metric metric, float *out, const float *vector, int dim);

/* Rounding to unit length moves two vectors by less than the first, and the scorer's own error in
 * a cosine is less than the second. */
static const double UNIT_SLACK = 3e-7, COSINE_SLACK = 2e-11;

/* Bounds on a reach as bounds on the scorer's distance, infinite where they were NaN. */
static inline Bounds space_distance(Metric metric, Bounds reach) {
    if (!(reach.lower <= reach.upper)) return (Bounds){-__builtin_inf(), __builtin_inf()};
    if (metric != METRIC_COSINE) return reach;
    double least = MAX(reach.lower - UNIT_SLACK, 0), most = reach.upper + UNIT_SLACK;
    return (Bounds){least * least / 2 - COSINE_SLACK, most * most / 2 + COSINE_SLACK};
}

/* The greatest reach of a row within this distance. */
double space_reach(Metric metric, double distance);

/* An Aim whose bounds are certain. */
bool aim_init(Aim *aim, Metric metric, int dim, Error *error);
void aim_free(Aim *aim);
