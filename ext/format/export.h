/* Writes a file of vectors in memory, one row at a time. */
#pragma once

#include "base/memory.h"
#include "format/file_format.h"

typedef struct {
    FileFormat format; /* the caller sets this, and zeroes the rest */
    int dim;
    uint64_t rows;
    Buffer bytes;
} Export;

/* Every row has the same `dim`. npy ignores the key. */
bool export_row(Export *export, const char *key, size_t key_length, const float *vector, int dim,
                Error *error);

/* Puts the header before the rows, which leaves the file in `bytes`. */
bool export_finish(Export *export, Error *error);
