/* Reads a file of vectors in any of the formats, one row at a time, in bounded memory. */
#pragma once

#include "format/matrix_file.h"
#include "format/word_file.h"

/* The caller sets the first four fields, zeroes the rest, and does not move the whole. */
typedef struct {
    Input input;
    FileFormat format; /* if it is unnamed, opening finds it */
    char *tensor;      /* which one of a safetensors file, or NULL */
    Progress *progress;

    WordReader words; /* it has the row's key, if the format has keys */
    MatrixReader matrix;
    uint64_t rows;     /* read so far */
    FloatArray floats; /* the row just read: 1 to MAX_DIM finite elements */
} Import;

bool import_open(Import *import, Error *error);

/* Moves to the next row. False at the end, or on an error. */
bool import_next(Import *import, Error *error);

/* Closes the input too. */
void import_close(Import *import);
