/* Choosing the centroid around which rows are coded. The nearer it is, the tighter the bounds. */
#pragma once

#include "base/memory.h"
#include "kernel/dense.h"

/* The mean of the rows; `centroid` may not be one of them. */
bool centroid_at_mean(Matrix vectors, float *centroid, Error *error);

/* Makes the centroid zero unless it brings most rows nearer, as one huge row would spoil the rest.
 * Returns whether it did. */
bool centroid_drop_if_useless(Matrix vectors, float *centroid);

/* Whether another centroid is only a few percent farther from the rows. */
bool centroid_is_near(Matrix vectors, const float *centroid, const float *other);

/* An exact mean gives any one row back to whoever has the others. This adds noise that is
 * `strength` times a typical row's share in it, but at most a quarter of the rows' spread. */
bool centroid_blur(Matrix vectors, float *mean, double strength, Error *error);
