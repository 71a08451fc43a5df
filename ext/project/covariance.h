/* The rows' covariance matrix, as something to multiply by. It is never formed, so time and memory
 * grow only linearly with the dimension. */
#pragma once

#include "project/settings.h"

enum { DIRECTIONS = 12 }; /* multiplied at once: a panel's worth, in whole tiles */

typedef struct {
    Matrix rows;
    int threads;
    Progress *progress;
    float scale, *origin; /* these centre the rows, and keep their products within float32 */
    float *panel;         /* the directions */
    float *scratch;       /* for each worker */
    double *sums;         /* for each stripe of rows */
    size_t stripes, block, room;
} Covariance;

bool covariance_open(Covariance *covariance, Matrix rows, Projection options, Error *error);
void covariance_close(Covariance *covariance);

/* Multiplies up to DIRECTIONS vectors by the matrix, times some fixed positive factor. */
bool covariance_apply(Covariance *covariance, const double *directions, size_t count,
                      double *images, Error *error);

/* The dot products of each centred row with two directions, times some positive factor. */
bool covariance_scores(Covariance *covariance, const double *directions, Point *points,
                       Error *error);
