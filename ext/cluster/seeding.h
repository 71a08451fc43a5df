/* The centroids that k-means starts from. */
#pragma once

#include "cluster/kmeans_options.h"
#include "kernel/dense.h"

/* Copies options.k of the rows into `centroids`. */
bool seed_centroids(Matrix rows, KMeans options, float *centroids, Error *error);
