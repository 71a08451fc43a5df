/* One line of a word2vec, GloVe or fastText file: a key, then numbers. */
#pragma once

#include "base/array.h"
#include "base/text.h"

/* Finds the key of a line that has no blanks at its end, and replaces the contents of `floats`
 * with the numbers after it. `dim` is how many there should be, or 0; the caller checks that.
 * If it finds none, the key ends with the field that is at fault. */
bool word_line_read(Span line, size_t dim, Span *key, FloatArray *floats, Error *error);
