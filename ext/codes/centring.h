/* Choosing the centroid around which rows are coded. The nearer it is, the tighter the bounds. */
#pragma once

#include "base/memory.h"
#include "kernel/dense.h"

/* The mean of the rows; `centroid` may not be one of them. */
bool centroid_at_mean(Matrix vectors, float *centroid, Error *error);

/* Sets the centroid to zero unless most rows are nearer to it than to the origin, and returns
 * whether it did. One huge row can drag the mean away, which would widen the other rows' bounds. */
bool centroid_drop_if_useless(Matrix vectors, float *centroid);

/* Whether `other` is so near to `centroid`, compared with the residuals of a sample of the rows,
 * that it would serve about as well. */
bool centroid_is_near(Matrix vectors, const float *centroid, const float *other);

/* Adds noise to a mean, because a deleted row could be computed from the exact mean and the other
 * rows. The noise is `strength` times a typical row's share in the mean, but at most a quarter of
 * the rows' spread. */
bool centroid_blur(Matrix vectors, float *mean, double strength, Error *error);
