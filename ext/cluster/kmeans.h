/* k-means under Euclidean distance. A seed fixes the result, whatever the number of threads. */
#pragma once

#include "cluster/kmeans_options.h"
#include "kernel/dense.h"

/* Fills k rows of `centroids`, and labels each row with the nearest of them. The rows are finite,
 * and fewer than 2^32. A cluster that empties restarts at the worst-served row, so one ends up
 * empty only if there are under k distinct rows or the iterations run out. Its centroid is still
 * finite. */
bool kmeans(Matrix rows, KMeans options, float *centroids, uint32_t *labels, Error *error);
