/* The formats of vector files, and their names. */
#pragma once

#include "base/error.h"

typedef enum {
    FORMAT_UNNAMED,  /* to be told from the bytes */
    FORMAT_WORD2VEC, /* read as text or binary, and written as text */
    FORMAT_WORD2VEC_TEXT,
    FORMAT_WORD2VEC_BINARY,
    FORMAT_GLOVE,
    FORMAT_NPY,
} FileFormat;

/* How every reader describes an element that it refuses. */
#define NOT_FINITE "NaN, infinity or beyond float32"

bool file_format_parse(const char *name, FileFormat *format, Error *error);
