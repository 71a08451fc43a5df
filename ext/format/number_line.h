/* Lines of text that have numbers and no key. Blanks or commas separate the numbers. */
#pragma once

#include "base/array.h"
#include "base/text.h"

/* As numpy.savetxt writes above and below its rows. A spreadsheet's #N/A is none. */
static inline bool number_line_is_comment(Span line) {
    return line.at < line.end && *line.at == '#' &&
           (line.at + 1 == line.end || is_blank(line.at[1]));
}

/* Whether any of the numbers is written with a point or an exponent. */
bool number_line_has_fraction(Span numbers);

/* Whether the first field of these lines is an element, and no key. That is so if most of those are
 * fractions; or if all are numbers, and either some are fractions or all are the same. */
bool number_lines_detect(Span lines, char newline);

/* Whether the line is 0, 1, 2 and so on, as pandas names columns. */
bool number_line_counts_up(Span line, const FloatArray *floats);

/* Replaces the contents of `floats` with the numbers of a line that has no blanks at its end. Sets
 * `fault` to the first field that is no number, which may be empty, or else to a NULL span. */
bool number_line_read(Span line, FloatArray *floats, Span *fault, Error *error);
