#include "format/number_line.h"

#include "format/decimal.h"

static bool is_separator(char c) {
    return is_blank(c) || c == ',';
}

static Span field_at(const char *at, const char *end) {
    Span field = {at, at};
    while (field.end < end && !is_separator(*field.end)) field.end++;
    return field;
}

bool number_line_has_fraction(Span numbers) {
    for (const char *at = numbers.at; at < numbers.end; at++)
        if (*at == '.' || (*at | 0x20) == 'e') return true;
    return false;
}

/* The text may be cut anywhere, so a field that reaches its end counts only if it is the first. */
bool number_lines_detect(Span lines, char newline) {
    size_t count = 0, fractions = 0, words = 0;
    bool constant = true;
    float first = 0;
    for (const char *at = lines.at; at && (at = skip_blanks(at, lines.end)) < lines.end;
         at = memchr(at, newline, (size_t)(lines.end - at))) {
        Span field = field_at(at, lines.end);
        if (number_line_is_comment(field) || (count && field.end == lines.end)) continue;
        float number = 0;
        bool is_number = decimal_read(field.at, field.end, &number) == field.end;
        if (!count++) first = number;
        words += !is_number;
        fractions += is_number && number_line_has_fraction(field);
        constant &= number == first;
    }
    return words ? fractions > count / 2 : fractions || (constant && count > 1);
}

bool number_line_counts_up(Span line, const FloatArray *floats) {
    for (size_t i = 0; i < floats->count; i++)
        if (floats->items[i] != (float)i) return false;
    return floats->count > 1 && !number_line_has_fraction(line);
}

/* A line has commas between all its numbers or between none, so that 0,5 is never two of them in a
 * file with tabs. Two tabs in a row have an empty field between them. */
bool number_line_read(Span line, FloatArray *floats, Span *fault, Error *error) {
    floats->count = 0;
    if (!array_reserve(floats, span_length(line) / 2 + 1, error)) return false;
    bool commas = memchr(line.at, ',', span_length(line));
    for (const char *at = line.at;;) {
        while (at < line.end && (*at == ' ' || (commas && *at == '\t'))) at++;
        const char *after = decimal_read(at, line.end, floats->items + floats->count),
                   *next = after;
        while (next && next < line.end && *next == ' ') next++;
        bool marked = next && next < line.end && *next == (commas ? ',' : '\t');
        if (!next || (next < line.end && !marked && (commas || next == after))) {
            *fault = (Span){at, skip_to_blank(at, line.end)};
            if (commas && !after) *fault = field_at(at, line.end);
            return true;
        }
        floats->count++;
        if (next == line.end) break;
        at = next + marked;
    }
    *fault = (Span){0};
    return true;
}
