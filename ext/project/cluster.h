/* Clusters for people to read. */
#pragma once

#include "cluster/density.h"
#include "project/settings.h"

/* Labels the rows by k-means, with up to k clusters numbered from 0, largest first. */
bool cluster_rows(Matrix rows, size_t k, Projection options, uint32_t *labels, Error *error);

/* The same by density, with as many clusters as there are, and NO_CLUSTER for a row that fits none.
 * It moves the rows about, and puts them back if it succeeds. */
bool discover_clusters(float *values, size_t count, int dim, Projection options, uint32_t *labels,
                       Error *error);
