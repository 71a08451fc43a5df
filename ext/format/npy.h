/* The header of NumPy's .npy files. */
#pragma once

#include "format/matrix_file.h"

enum { NPY_HEADER_SIZE = 128 };

#define NPY_MAGIC "\x93NUMPY"

/* Reads the header into a zeroed reader. */
bool npy_open(MatrixReader *reader, Input *input, Error *error);

/* Writes the header that numpy.save gives a float32 matrix, and returns its size. */
size_t npy_write_header(char out[static NPY_HEADER_SIZE], uint64_t rows, int dim);
