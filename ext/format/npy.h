/* NumPy's .npy files, as rows of vectors. */
#pragma once

#include "format/input.h"

enum { NPY_HEADER_SIZE = 128 };

typedef struct {
    int item_size;
    bool big_endian, by_column;
    uint64_t start, rows, next_row;
    size_t dim;
    Buffer columns; /* by_column: the same `span` rows of each column, as floats */
    size_t span;
} NpyReader;

#define NPY_MAGIC "\x93NUMPY"

/* Reads the header into a zeroed reader. */
bool npy_open(NpyReader *reader, Input *input, Error *error);

/* Replaces the contents of `floats` with the next row. False at the end, or on an error. */
bool npy_next(NpyReader *reader, Input *input, Buffer *floats, Error *error);

void npy_close(NpyReader *reader);

/* Writes the header that numpy.save gives a float32 matrix, and returns its size. */
size_t npy_write_header(char out[static NPY_HEADER_SIZE], uint64_t rows, int dim);
