/* Maps: a place in the plane for each row. A seed fixes the result, on any number of threads. */
#pragma once

#include "project/settings.h"

/* Places finite rows by their Euclidean distances. The map is centred in the unit square, and spans
 * it one way. Equal rows get equal places. It may overwrite the rows. */
bool project(float *rows, size_t count, int dim, Projection options, Point *points, Error *error);
