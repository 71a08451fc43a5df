/* Each row's nearest other rows: exact for a few thousand rows, and approximate beyond. */
#pragma once

#include "cluster/neighbour.h"
#include "project/settings.h"

/* Returns k for each row, nearest first, to be released with deallocate(). */
Neighbour *find_neighbours(Matrix rows, size_t k, Projection options, Error *error);
