/* float32 to and from decimal text: correctly rounded, and the same in every locale. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

enum { DECIMAL_MAX_LENGTH = 20 }; /* room for decimal_write, which may overshoot the text's end */

/* Reads a number such as -1, 2.5e-3, +.5 or 7. from the start of [text, end), and returns where it
 * ends, or NULL if there is none. A number beyond float32 reads as an infinity. */
const char *decimal_read(const char *text, const char *end, float *value);

/* Takes a whole number, after any blanks, from the start of the text, if it has one. One beyond
 * 2^59 is not read exactly, but stays within 2^59 and 2^63. */
bool decimal_read_count(Span *text, uint64_t *count);

/* Writes a finite value with the fewest digits that read back to the same bits, and returns the
 * end of the text, which has no terminator. */
char *decimal_write(char *out, float value);

/* Appends one or more values, with `between` them and `last` after them. */
bool decimal_write_list(Buffer *text, const float *values, int count, char between, char last,
                        Error *error);
