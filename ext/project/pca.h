/* Principal component analysis. */
#pragma once

#include "project/settings.h"

/* Each row's scores on the first two principal axes, times some positive factor. Each axis has its
 * largest element positive. It reads the rows until the axes settle, or `rounds` times. */
bool pca(Matrix rows, int rounds, Projection options, Point *points, Error *error);
