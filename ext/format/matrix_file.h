/* The rows of a matrix of floating-point numbers, whose layout a file's header has given. */
#pragma once

#include "base/array.h"
#include "format/input.h"

typedef enum { ITEM_FLOAT16, ITEM_BFLOAT16, ITEM_FLOAT32, ITEM_FLOAT64 } ItemType;

/* The header's parser sets the first five fields of a zeroed one. */
typedef struct {
    const char *format; /* its name, for messages */
    ItemType type;
    bool big_endian, by_column;
    bool ends_file; /* nothing may follow the matrix */

    uint64_t start, rows, next_row;
    size_t dim;
    FloatArray columns; /* by_column: the same `span` rows of each column */
    size_t span;
} MatrixReader;

size_t item_size(ItemType type);

/* Takes the last two of a shape's sizes, of which there are `axes`. One axis is a single vector. */
bool matrix_file_shape(MatrixReader *reader, size_t axes, uint64_t rows, uint64_t dim,
                       Error *error);

/* Starts on the items, which are next in the input. */
bool matrix_file_start(MatrixReader *reader, Input *input, Error *error);

/* Replaces the contents of `floats` with the next row. False at the end, or on an error. */
bool matrix_file_next(MatrixReader *reader, Input *input, FloatArray *floats, Error *error);

void matrix_file_close(MatrixReader *reader);
