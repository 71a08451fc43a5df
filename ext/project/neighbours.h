/* Each row's nearest other rows: exact for a few thousand rows, and approximate beyond. */
#pragma once

#include "project/settings.h"

typedef struct {
    double squared; /* the distance; infinite in a place that no row filled */
    uint32_t row;
} Neighbour;

/* Returns k for each row, nearest first, to be released with deallocate(). */
Neighbour *find_neighbours(Matrix rows, size_t k, Projection options, Error *error);
