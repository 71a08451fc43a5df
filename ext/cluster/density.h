/* Clusters by density, without being told how many. The time is about linear in the rows. */
#pragma once

#include "base/progress.h"
#include "cluster/neighbour.h"

#define NO_CLUSTER UINT32_MAX

/* How many neighbours each of so many rows needs; 0 if they are too few to have clusters. */
size_t density_neighbours(size_t rows);

/* Labels each of the distinct rows with the number of one row of its cluster, or NO_CLUSTER if it
 * fits none. Rows that form just one cloud, as noise does, have no clusters. It may change the
 * lists of neighbours. */
bool cluster_by_density(Neighbourhoods near, uint32_t *labels, Progress *progress, Error *error);
