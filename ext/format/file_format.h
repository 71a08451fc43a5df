/* The formats of vector files, and their names. */
#pragma once

#include "base/error.h"

typedef enum {
    FORMAT_UNNAMED,  /* to be told from the bytes */
    FORMAT_WORD2VEC, /* read as text or binary, and written as text */
    FORMAT_WORD2VEC_TEXT,
    FORMAT_WORD2VEC_BINARY,
    FORMAT_GLOVE,
    FORMAT_TSV, /* any text with no keys */
    FORMAT_NPY,
    FORMAT_FVECS,
    FORMAT_SAFETENSORS,
} FileFormat;

/* How every reader describes an element that it refuses. */
#define NOT_FINITE "NaN, infinity or beyond float32"

#define FORMAT_LIST "word2vec, glove, fasttext, tsv, npy, fvecs and safetensors"

bool file_format_parse(const char *name, FileFormat *format, Error *error);

/* Otherwise its rows are known by their numbers. */
static inline bool file_format_has_keys(FileFormat format) {
    return format != FORMAT_TSV && format != FORMAT_NPY && format != FORMAT_FVECS &&
           format != FORMAT_SAFETENSORS;
}
