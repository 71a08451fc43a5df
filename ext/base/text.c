#include "base/text.h"

/* The bytes in a character that starts with `lead`, or 0 if none does. */
static size_t character_size(uint8_t lead) {
    return lead < 0x80   ? 1
           : lead < 0xC2 ? 0
           : lead < 0xE0 ? 2
           : lead < 0xF0 ? 3
           : lead < 0xF5 ? 4
                         : 0;
}

/* The narrower ranges rule out overlong forms, surrogates and values past U+10FFFF. */
static bool may_follow(uint8_t lead, size_t position, uint8_t byte) {
    int least = position > 1 ? 0x80 : lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    int most = position > 1 ? 0xBF : lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    return byte >= least && byte <= most;
}

Utf8Check utf8_check(const char *text, size_t length) {
    const uint8_t *bytes = (const uint8_t *)text;
    for (size_t at = 0, size; at < length; at += size) {
        size = character_size(bytes[at]);
        if (!size) return (Utf8Check){at, false};
        for (size_t i = 1; i < size; i++)
            if (at + i == length || !may_follow(bytes[at], i, bytes[at + i]))
                return (Utf8Check){at, at + i == length};
    }
    return (Utf8Check){length, false};
}
