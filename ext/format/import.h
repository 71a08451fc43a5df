/* Reads a file of vectors in any of the formats, one row at a time, in bounded memory. */
#pragma once

#include "format/npy.h"
#include "format/word_file.h"

typedef struct {
    Input input; /* the caller sets this, zeroes the rest, and does not move the whole */
    bool keyed;  /* by words.key; otherwise by the row's number, which is npy.next_row - 1 */
    WordReader words;
    NpyReader npy;
    Buffer floats; /* the row just read: 1 to MAX_DIM finite elements */
} Import;

bool import_open(Import *import, FileFormat format, Progress *progress, Error *error);

/* Moves to the next row. False at the end, or on an error. */
bool import_next(Import *import, Error *error);

/* Closes the input too. */
void import_close(Import *import);
