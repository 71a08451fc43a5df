/* Vectors as JSON arrays of numbers. */
#pragma once

#include "base/memory.h"

/* Replaces the contents of `floats` with the array's 1 to MAX_DIM finite elements. */
bool json_vector_read(const char *text, size_t length, Buffer *floats, Error *error);

/* Appends the shortest array that reads back to the same bits. */
bool json_vector_write(Buffer *text, const float *vector, int dim, Error *error);
