/* Code points to and from UTF-8 that may be broken. */
#pragma once

#include "base/text.h"

enum { UTF8_MAX_SIZE = 4 };

/* A byte that is no part of a character is read as this, which Unicode will never assign. */
enum { STRAY_BYTE = 0x10FFFF };

static inline bool utf8_is_continuation(char byte) {
    return (byte & 0xC0) == 0x80;
}

/* The bytes that a lead byte beyond ASCII announces. */
static inline size_t utf8_size(uint8_t lead) {
    return lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

/* Reads a code point, which may be a surrogate, from text that is not empty. */
static inline uint32_t utf8_next_code(Span *text) {
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)*text->at++;
    if (lead < 0x80) return lead;
    size_t size = utf8_size(lead);
    if (lead < 0xC0 || lead > 0xF4 || span_length(*text) < size - 1) return STRAY_BYTE;
    uint32_t code = lead & (0x7FU >> size);
    for (size_t i = 0; i < size - 1; i++) {
        if (!utf8_is_continuation(text->at[i])) return STRAY_BYTE;
        code = code << 6 | ((uint8_t)text->at[i] & 0x3FU);
    }
    if (code < LEAST[size] || code > 0x10FFFF) return STRAY_BYTE;
    text->at += size - 1;
    return code;
}

/* Reads a character. Tcl 8 gives SQLite an emoji as a pair of surrogates, so those are joined. */
static inline uint32_t utf8_next(Span *text) {
    enum { HIGH = 0xD800, LOW = 0xDC00, EACH = 0x400 };
    uint32_t code = utf8_next_code(text);
    if (code - HIGH >= 2 * EACH) return code;
    Span rest = *text;
    uint32_t second = code < LOW && rest.at < rest.end ? utf8_next_code(&rest) : 0;
    if (second - LOW >= EACH) return STRAY_BYTE;
    *text = rest;
    return 0x10000 + (code - HIGH) * EACH + second - LOW;
}

/* Writes a character, and returns where it ends. */
static inline char *utf8_put(char *to, uint32_t code) {
    static const uint8_t LEADS[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(LEADS[more] | code >> 6 * more);
    while (more--) *to++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return to;
}
