/* How deeply the density of the rows dips between two groups of them. */
#pragma once

#include "base/array.h"
#include "base/progress.h"
#include "cluster/members.h"
#include "cluster/neighbour.h"

/* Where a row lies beside the line between two centroids, in units of its length. */
typedef struct {
    double along;  /* 0 at the first end, and 1 at the second */
    double offset; /* its squared distance from the line */
} Place;

/* A zeroed one can be closed. */
typedef struct {
    Neighbourhoods near;
    const Members *groups;
    float *centroids;
    uint32_t *seen, visit; /* seen[row] is the last visit that measured the row */
    ARRAY(Place) places;
    double *offsets;
} Valleys;

/* None of the `count` groups is empty. */
bool valleys_open(Valleys *valleys, Neighbourhoods near, const Members *groups, size_t count,
                  Progress *progress, Error *error);
void valleys_close(Valleys *valleys);

/* The depth is in standard deviations of what chance would give, and 0 if there is no dip. */
bool valley_depth(Valleys *valleys, uint32_t a, uint32_t b, double *depth, Error *error);
