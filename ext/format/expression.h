/* Sums of keys, as people type them: king - man + woman.
 *
 * A sign joins keys only with space after it and before it, so e-mail and c++ are keys. Double
 * quotes enclose any other key, and are doubled inside it. */
#pragma once

#include "base/memory.h"

enum { MAX_TERMS = 1000 };

typedef struct {
    const char *at, *end;
    int terms;

    /* The term just read. Release the key with buffer_free. */
    Buffer key;
    int sign;
} Expression;

static inline Expression expression_start(const char *text, size_t length) {
    return (Expression){.at = text, .end = text + length};
}

/* Reads a term; false at the end, or on failure. */
bool expression_next(Expression *expression, Error *error);
