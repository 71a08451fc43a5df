/* Hartigan's method, between each row's few nearest clusters.
 *
 * It moves one row at a time, wherever that lowers the inertia once both means have followed. That
 * settles sooner than Lloyd's iteration, and lower (Telgarsky and Vattani, 2010). A round measures
 * only a few distances for each row, however many clusters there are. It only proposes labels, so
 * its bounds need not be certain. */
#pragma once

#include "cluster/centroids.h"
#include "cluster/kmeans_options.h"

enum { MOST_CANDIDATES = 8 };

typedef struct {
    uint32_t cluster;
    float
        distance; /* about the most that it can be for the row's own cluster, and else the least */
} Candidate;

/* A zeroed one can be freed. */
typedef struct {
    Matrix rows;
    KMeans options;
    size_t choices;        /* candidates for each row */
    Candidate *candidates; /* a row's own cluster comes first */
    float *means;
    float *earlier; /* the means when the last round began */
    struct HartiganCluster *clusters;
} Hartigan;

bool hartigan_init(Hartigan *hartigan, Matrix rows, KMeans options, const float *centroids,
                   Error *error);
void hartigan_free(Hartigan *hartigan);

/* Chooses a row's candidates, on any thread. `label` is its nearest centroid. */
void hartigan_note(Hartigan *hartigan, size_t row, uint32_t label, const Distances *distances);

/* Improves the labels of rows that have all been noted. The centroids are their means. */
bool hartigan_improve(Hartigan *hartigan, const float *centroids, uint32_t *labels, Error *error);
