/* The one scorer: SQL functions and searches both call it, so they agree to the last bit. */
#pragma once

typedef enum { METRIC_COSINE, METRIC_L2, METRIC_DOT } Metric;

/* By Metric, ending in NULL. */
extern const char *const METRIC_NAMES[];

/* The cosine, the Euclidean distance or the dot product. It is not finite when an element is not,
 * and NaN for a cosine with an all-zero vector. */
double metric_measure(Metric metric, const float *a, const float *b, int dim);

/* A measure as a distance, which is lower for nearer vectors: 1 - cosine, Euclidean or -dot. */
static inline double metric_distance(Metric metric, double measure) {
    return metric == METRIC_COSINE ? 1 - measure : metric == METRIC_L2 ? measure : 0 - measure;
}

/* A measure as a similarity, which is higher for nearer vectors: cosine, -Euclidean or dot. */
static inline double metric_similarity(Metric metric, double measure) {
    return metric == METRIC_L2 ? 0 - measure : measure;
}
