/* Well-formed UTF-8, as in table 3-7 of the Unicode Standard. */
#pragma once

#include "base/common.h"

typedef struct {
    size_t valid; /* bytes before the first fault */
    bool cut;     /* the only fault is that the text ends inside a character */
} Utf8Check;

Utf8Check utf8_check(const char *text, size_t length);

/* How many bytes of any text an error message may quote: a few, and all valid. */
static inline int utf8_quotable(const char *text, size_t length) {
    return (int)utf8_check(text, MIN(length, 60)).valid;
}
