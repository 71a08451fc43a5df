/* Vectors as text. They are written as JSON arrays, and also read as other programs print them:
 *
 *     [ 0.4 -0.9  1. ]                     numpy's str()
 *     array([0.4, -0.9], dtype=float32)    numpy's repr()
 *     {0.4,-0.9}                           PostgreSQL's arrays */
#pragma once

#include "base/array.h"

/* Replaces the contents of `floats` with the array's 1 to MAX_DIM finite elements. */
bool json_vector_read(const char *text, size_t length, FloatArray *floats, Error *error);

/* Appends the shortest array that reads back to the same bits. */
bool json_vector_write(Buffer *text, const float *vector, int dim, Error *error);
