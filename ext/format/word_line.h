/* One line of a word2vec, GloVe or fastText file: a key, then numbers. */
#pragma once

#include "base/memory.h"

typedef struct {
    const char *at, *end;
} Span;

static inline size_t span_length(Span span) {
    return (size_t)(span.end - span.at);
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Finds the key of a line that has no blanks at its end, and replaces the contents of `floats`
 * with the numbers after it. `dim` is how many there should be, or 0; the caller checks that.
 * If it finds none, the key ends with the field that is at fault. */
bool word_line_read(Span line, size_t dim, Span *key, Buffer *floats, Error *error);
