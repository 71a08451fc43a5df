/* Spaces or tabs separate the fields. A key may hold spaces: it runs to the first tab or, in a line
 * without one, through the last field that is no number. So "route 66 0.1 0.2" has three numbers,
 * because a key that ends in a number cannot be told from a ragged row. */
#include "format/word_line.h"

#include "format/decimal.h"

#include <string.h>

/* Reads the numbers that end the text into `floats`, which has room, and returns the end of the
 * last other field, or the text's start. A word after two numbers is damage, such as two rows run
 * together; there it stops, with no numbers. */
static const char *read_numbers(Span text, bool allow_words, FloatArray *floats) {
    float *numbers = floats->items;
    size_t count = 0;
    const char *words_end = text.at;
    floats->count = 0;
    for (const char *at = text.at; (at = skip_blanks(at, text.end)) < text.end;) {
        const char *after = decimal_read(at, text.end, &numbers[count]);
        if (after && (after == text.end || is_blank(*after))) {
            at = after;
            count++;
        } else {
            at = words_end = skip_to_blank(at, text.end);
            if (!allow_words || count >= 2) return words_end;
            count = 0;
        }
    }
    floats->count = count;
    return words_end;
}

bool word_line_read(Span line, size_t dim, Span *key, FloatArray *floats, Error *error) {
    floats->count = 0;
    if (!array_reserve(floats, span_length(line) / 2 + 1, error)) return false;
    const char *first = skip_blanks(line.at, line.end);
    if (first > line.at && read_numbers(line, false, floats) == line.at && floats->count == dim) {
        *key = (Span){line.at, first - 1}; /* the token is itself a space, or empty */
        return true;
    }
    const char *tab = memchr(first, '\t', (size_t)(line.end - first));
    Span rest = {tab ? tab : skip_to_blank(first, line.end), line.end};
    *key = (Span){first, read_numbers(rest, !tab, floats)};
    while (key->end > first && key->end[-1] == ' ') key->end--;
    return true;
}
