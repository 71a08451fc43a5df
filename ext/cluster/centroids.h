/* Euclidean distances from many rows to a set of centroids, by one float32 matrix product.
 *
 * Both sides are first moved to the centroids' middle and scaled to their spread. Where rounding
 * could still change an answer it is worked out again in double precision, so any finite input
 * works. */
#pragma once

#include "base/progress.h"
#include "kernel/dense.h"

/* Once prepared it is only read, so threads may share it. A zeroed one can be freed. */
typedef struct {
    Matrix points;  /* borrowed: they must stay as they are while this is in use */
    size_t width;   /* their count, in whole panels */
    float rounding; /* the relative error of a product, with room to spare */
    float scale, *origin, *squares, *panels;
} Centroids;

bool centroids_prepare(Centroids *centroids, Matrix points, Error *error);
void centroids_free(Centroids *centroids);

/* Sets labels[i] to the centroid nearest to row i. A small batch starts no thread. */
bool centroids_assign(const Centroids *centroids, Matrix rows, uint32_t *labels, int threads,
                      Progress *progress, Error *error);

/* One row, measured against every centroid. Read it with the functions below. */
typedef struct {
    const Centroids *centroids;
    const float *row;
    float square;        /* of the shifted row's length */
    const float *scores; /* the shifted squared distances, less `square` */
} Distances;

typedef struct {
    Matrix rows;
    const uint32_t *chosen; /* which rows, or NULL for all */
    size_t chosen_count;
    void (*visit)(void *context, size_t row, const Distances *distances); /* on any thread */
    void *context;
    int threads;
    Progress *progress;
} Sweep;

bool centroids_sweep(const Centroids *centroids, Sweep sweep, Error *error);

/* The same, for centroids that are used only once. */
bool sweep_points(Matrix points, Sweep sweep, Error *error);

typedef struct {
    uint32_t centroid;
    double within; /* that centroid is at most this far */
    double others; /* and every other at least this far */
} Nearest;

Nearest distances_nearest(const Distances *distances);

/* Lists about the nearest `count` centroids but one, nearest first. There must be so many. */
void distances_runners_up(const Distances *distances, uint32_t winner, uint32_t *found,
                          size_t count);

/* The squared distance to one centroid: within 1%, and zero only for an equal vector. */
double distances_squared(const Distances *distances, size_t centroid);

/* The first centroid from `from` on that may be within a squared distance, or else their count. */
size_t distances_next_within(const Distances *distances, size_t from, double squared);
