/* Clusters for people to read. */
#pragma once

#include "project/settings.h"

/* Labels the rows by k-means, with up to k clusters numbered from 0, largest first. */
bool cluster_rows(Matrix rows, size_t k, Projection options, uint32_t *labels, Error *error);
