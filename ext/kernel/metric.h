/* The metrics. SQL functions and searches both measure with metric_measure, so they agree to the
 * last bit. */
#pragma once

typedef enum { METRIC_COSINE, METRIC_L2, METRIC_DOT, METRIC_L1, METRIC_HAMMING } Metric;

/* By Metric, ending in NULL. */
extern const char *const METRIC_NAMES[];

/* The cosine, the dot product or else the distance. It is not finite when an element is not, and
 * NaN for a cosine with an all-zero vector. Hamming's elements must be 0 or 1. */
double metric_measure(Metric metric, const float *a, const float *b, int dim);

/* A measure as a distance, which is lower for nearer vectors. */
static inline double metric_distance(Metric metric, double measure) {
    switch (metric) {
    case METRIC_COSINE: return 1 - measure;
    case METRIC_L2:
    case METRIC_L1:
    case METRIC_HAMMING: return measure;
    case METRIC_DOT: return 0 - measure;
    }
    __builtin_unreachable();
}

/* A measure as a similarity, which is higher for nearer vectors. */
static inline double metric_similarity(Metric metric, double measure) {
    switch (metric) {
    case METRIC_COSINE:
    case METRIC_DOT: return measure;
    case METRIC_L2:
    case METRIC_L1:
    case METRIC_HAMMING: return 0 - measure;
    }
    __builtin_unreachable();
}

/* The distance and the similarity of a pair of vectors always add up to this. */
static inline double metric_total(Metric metric) {
    return metric_distance(metric, 0) + metric_similarity(metric, 0);
}
