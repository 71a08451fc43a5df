/* Reads the files of word2vec, GloVe and fastText, and text with no keys. */
#pragma once

#include "base/array.h"
#include "base/progress.h"
#include "format/file_format.h"
#include "format/input.h"

enum { MAX_BINARY_KEY = 1 << 16 }; /* bytes */

typedef struct {
    Input *input;
    Progress *progress;
    FileFormat format; /* opening makes an unnamed one FORMAT_TSV, if the rows have no keys */
    char newline;
    bool named, binary, has_header;
    size_t dim; /* 0 until the header or the first row gives it */
    uint64_t promised, rows, line;
    Buffer key; /* of the row just read, in UTF-8 */
} WordReader;

/* Reads any header. The caller sets the first three fields, and zeroes the rest. */
bool word_file_open(WordReader *reader, Error *error);

/* Replaces the contents of `floats` with the next row. False at the end, or on an error. */
bool word_file_next(WordReader *reader, FloatArray *floats, Error *error);

void word_file_close(WordReader *reader);
