#include "text/encoding.h"

#include "text/utf8.h"

#include <stdio.h>

static bool is_control(uint8_t byte) {
    return byte < '\t' || (byte > '\r' && byte < ' ');
}

/* Nearly every row takes this test alone, so it reads eight bytes at a time, with no early exit. */
static bool is_ascii(Span text) {
    uint64_t all = 0, bytes;
    if (span_length(text) < sizeof bytes) {
        for (const char *at = text.at; at < text.end; at++) all |= (uint8_t)*at;
    } else {
        memcpy(&all, text.end - sizeof all, sizeof all);
        for (const char *at = text.at; at + sizeof bytes < text.end; at += sizeof bytes) {
            memcpy(&bytes, at, sizeof bytes);
            all |= bytes;
        }
    }
    return !(all & 0x8080808080808080U);
}

/* UTF-16 is known by the high bytes of its units, which name the script. */

enum { LEAST_UNITS = 4, LEAST_EAST_ASIAN_UNITS = 16, SAMPLED_UNITS = 64 };

static bool is_alphabetic_unit(uint8_t high, uint8_t low) {
    return high < ' ' && low;
}

/* These are ASCII, punctuation, kana, Han, Hangul and the full-width forms. */
static bool is_east_asian_unit(uint8_t high, uint8_t low) {
    (void)low;
    return high == 0 || high == 0x20 || high == 0x30 || (high >= 0x4E && high <= 0x9F) ||
           (high >= 0xAC && high <= 0xD7) || high == 0xFF;
}

/* The share of the first units that pass the test, in the byte order that suits it better. */
static double share_of_units(Span text, bool (*test)(uint8_t high, uint8_t low)) {
    const uint8_t *bytes = (const uint8_t *)text.at;
    size_t units = MIN(span_length(text) / 2, SAMPLED_UNITS), big = 0, little = 0;
    for (size_t i = 0; i < 2 * units; i += 2) {
        big += test(bytes[i], bytes[i + 1]);
        little += test(bytes[i + 1], bytes[i]);
    }
    return (double)MAX(big, little) / (double)units;
}

static bool has_control(const char *at, const char *end) {
    for (; at < end; at++)
        if (is_control((uint8_t)*at)) return true;
    return false;
}

/* A byte order mark alone could be two stray bytes, so what follows must not read as UTF-8. A
 * program that stops at a NUL leaves one byte after it. */
static bool has_utf16_mark(Span text) {
    size_t length = span_length(text);
    if (length < 3 || (memcmp(text.at, "\xFF\xFE", 2) != 0 && memcmp(text.at, "\xFE\xFF", 2) != 0))
        return false;
    Span rest = {text.at + 2, text.end};
    return length == 3 || has_control(rest.at, rest.end) ||
           (utf8_check(rest.at, length - 2).valid < length - 2 &&
            share_of_units(rest, is_east_asian_unit) == 1);
}

static bool is_alphabetic_utf16(Span text) {
    if (span_length(text) < 2 * LEAST_UNITS) return false;
    if ((uint8_t)text.at[0] > ' ' && (uint8_t)text.at[1] > ' ') return false; /* the quick test */
    return has_control(text.at, text.at + 2 * LEAST_UNITS) &&
           share_of_units(text, is_alphabetic_unit) >= 0.75;
}

static bool is_east_asian_utf16(Span text) {
    return span_length(text) >= 2 * LEAST_EAST_ASIAN_UNITS &&
           share_of_units(text, is_east_asian_unit) == 1;
}

static bool fail_utf16(Error *error) {
    return fail(error, ERROR_INPUT, "the text is a file in UTF-16: save it as UTF-8");
}

/* Older encodings are known by their bytes beyond ASCII, few of which make UTF-8 by chance. */

typedef struct {
    size_t characters; /* valid ones beyond ASCII */
    size_t stray_bytes, faults, crowded;
    const char *first_fault;
} Census;

/* Some damage comes from UTF-8 itself: a character cut off by the end of the text, and a forbidden
 * sequence of the right shape, such as Tcl's NUL. Nor is 0xFF, or a byte between spaces, likely to
 * be a letter. */
static bool may_be_foreign_letter(Span text, Span stray) {
    uint8_t lead = (uint8_t)*stray.at;
    size_t length = span_length(stray);
    if (lead == 0xFF || (lead >= 0xC0 && length == utf8_size(lead))) return false;
    bool follows_letter = stray.at > text.at && is_letter(stray.at[-1]);
    if (stray.end == text.end) return follows_letter && length == 1;
    return follows_letter || length > 1 || is_letter(*stray.end);
}

/* A stray byte and the continuation bytes after it are one fault, as one broken character is. */
static Census take_census(Span text) {
    Census census = {0};
    for (Span rest = text; rest.at < rest.end;) {
        const char *start = rest.at;
        if (utf8_next(&rest) != STRAY_BYTE) {
            census.characters += rest.at - start > 1;
            continue;
        }
        while (rest.at < rest.end && rest.at - start < UTF8_MAX_SIZE &&
               utf8_is_continuation(*rest.at))
            rest.at++;
        if (!may_be_foreign_letter(text, (Span){start, rest.at})) continue;
        if (!census.faults++) census.first_fault = start;
        census.stray_bytes += (size_t)(rest.at - start);
        census.crowded += start + 1 < text.end && start[1] & 0x80;
    }
    return census;
}

/* Quotes the bytes around a fault, with all but printable ASCII in hexadecimal. */
static void keep_example(EncodingEvidence *evidence, Span text, const char *fault) {
    enum { BEFORE = 12, ESCAPE_SIZE = 4 };
    const char *at = fault - MIN(fault - text.at, BEFORE);
    size_t length = MIN((size_t)(text.end - at), (sizeof evidence->example - 1) / ESCAPE_SIZE);
    char *to = evidence->example;
    for (size_t i = 0; i < length; i++) {
        uint8_t byte = (uint8_t)at[i];
        to += snprintf(to, ESCAPE_SIZE + 1, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02X", byte);
    }
}

/* Random bytes have control characters throughout, and are text in no encoding. */
static bool is_binary(Span text) {
    size_t controls = 0;
    for (const char *at = text.at; at < text.end; at++) controls += *at && is_control((uint8_t)*at);
    return controls * 100 > span_length(text);
}

bool encoding_observe(EncodingEvidence *evidence, Span text, Error *error) {
    if (has_utf16_mark(text) || is_alphabetic_utf16(text)) return fail_utf16(error);
    evidence->bytes += span_length(text);
    if (is_ascii(text)) return true;
    Census census = take_census(text);
    if (census.stray_bytes <= census.characters) return true;
    if (is_binary(text)) return !is_east_asian_utf16(text) || fail_utf16(error);
    if (!evidence->faults) keep_example(evidence, text, census.first_fault);
    evidence->faults += census.faults;
    evidence->crowded += census.crowded;
    return true;
}

/* The share of faults that is plain falls as the text grows: 2 in 100 bytes, 18 in 10,000, and at
 * last one in 2,000, which is less than the accents of Italian or the curly quotes of English. */
static bool is_plainly_foreign(const EncodingEvidence *evidence) {
    double faults = (double)evidence->faults, bytes = (double)evidence->bytes;
    return faults >= 2 && 32 * faults * faults >= bytes && 2000 * faults >= bytes;
}

bool encoding_check(const EncodingEvidence *evidence, Error *error) {
    if (!is_plainly_foreign(evidence)) return true;
    bool is_western = 3 * evidence->crowded <= evidence->faults;
    return fail(error, ERROR_INPUT,
                "the text is not UTF-8, but in an encoding such as %s (at \"%s\"): convert it to "
                "UTF-8, for example with iconv",
                is_western ? "Latin-1 or Windows-1252" : "Shift-JIS, GBK, EUC-KR or Windows-1251",
                evidence->example);
}
