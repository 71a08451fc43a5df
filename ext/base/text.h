/* What every reader of text needs. Unlike <ctype.h>, none of it depends on the locale. */
#pragma once

#include "base/common.h"

#include <string.h>

/* Bytes that something else owns. */
typedef struct {
    const char *at, *end;
} Span;

static inline Span span_of(const void *bytes, size_t size) {
    return (Span){bytes, (const char *)bytes + size};
}

static inline size_t span_length(Span span) {
    return (size_t)(span.end - span.at);
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Any byte beyond ASCII counts as one. */
static inline bool is_letter(char c) {
    return c & 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline const char *skip_blanks(const char *at, const char *end) {
    while (at < end && is_blank(*at)) at++;
    return at;
}

static inline const char *skip_to_blank(const char *at, const char *end) {
    while (at < end && !is_blank(*at)) at++;
    return at;
}

/* Passes the byte-order mark that some editors put at the start of a file. */
static inline const char *skip_byte_order_mark(const char *at, const char *end) {
    return end - at >= 3 && memcmp(at, "\xEF\xBB\xBF", 3) == 0 ? at + 3 : at;
}

typedef struct {
    size_t valid; /* bytes before the first fault */
    bool cut;     /* the only fault is that the text ends inside a character */
} Utf8Check;

/* By table 3-7 of the Unicode Standard. */
Utf8Check utf8_check(const char *text, size_t length);

/* How many bytes of any text an error message may quote: a few, and all valid. */
static inline int utf8_quotable(const char *text, size_t length) {
    return (int)utf8_check(text, MIN(length, 60)).valid;
}
