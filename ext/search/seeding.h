/* The centres that k-means starts from. */
#pragma once

#include "search/kmeans.h"

/* Copies options.k of the rows into `centres`. */
bool seed_centres(Matrix rows, KMeans options, float *centres, Error *error);
