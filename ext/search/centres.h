/* Euclidean distances from many rows to a set of centres, by one float32 matrix product.
 *
 * Both sides are first moved to the centres' middle and scaled to their spread. Where rounding
 * could still change an answer it is settled in double precision, so any finite input works. */
#pragma once

#include "base/progress.h"
#include "kernel/dense.h"

/* Once prepared it is only read, so threads may share it. A zeroed one can be freed. */
typedef struct {
    Matrix points;  /* borrowed: they must stay as they are while this is in use */
    size_t width;   /* their count, in whole panels */
    float rounding; /* the relative error of a product, with room to spare */
    float scale, *origin, *squares, *panels;
} Centres;

bool centres_prepare(Centres *centres, Matrix points, Error *error);
void centres_free(Centres *centres);

/* Sets labels[i] to the centre nearest to row i. A small batch starts no thread. */
bool centres_assign(const Centres *centres, Matrix rows, uint32_t *labels, int threads,
                    Progress *progress, Error *error);

/* One row, measured against every centre. Read it with the functions below. */
typedef struct {
    const Centres *centres;
    const float *row;
    float square;        /* of the shifted row's length */
    const float *scores; /* the shifted squared distances, less `square` */
} Comparison;

typedef struct {
    Matrix rows;
    const uint32_t *chosen; /* which rows, or NULL for all */
    size_t chosen_count;
    void (*visit)(void *context, size_t row, const Comparison *comparison); /* on any thread */
    void *context;
    int threads;
    Progress *progress;
} Sweep;

bool centres_sweep(const Centres *centres, Sweep sweep, Error *error);

/* The same, for centres that are used only once. */
bool sweep_points(Matrix points, Sweep sweep, Error *error);

typedef struct {
    uint32_t centre;
    double within; /* that centre is at most this far */
    double others; /* and every other at least this far */
} Nearest;

Nearest comparison_nearest(const Comparison *comparison);

/* The squared distance to one centre: within 1%, and zero only for an equal vector. */
double comparison_squared(const Comparison *comparison, size_t centre);

/* The first centre from `from` on that may be within a squared distance, or else their count. */
size_t comparison_next_within(const Comparison *comparison, size_t from, double squared);
