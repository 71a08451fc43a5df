#include "text/split.h"

#include "base/text.h"

#include <string.h>

#define SIGMA "\xCF\x83"
#define FINAL_SIGMA "\xCF\x82"

static bool is_separator(char byte) {
    return byte == ' ' || byte == '\0' || (byte >= '\t' && byte <= '\r');
}

bool split_at_spaces(const char *text, size_t length, TokenSink sink, Error *error) {
    size_t start = (size_t)(skip_byte_order_mark(text, text + length) - text);
    for (size_t at = start; at <= length; at++) {
        if (at < length && !is_separator(text[at])) continue;
        if (at > start && !sink_take(sink, text + start, at - start, error)) return false;
        start = at + 1;
    }
    return true;
}

/* ASCII is cut eight bytes at a time within a 64-bit word, and 64 at a time by masks with a bit for
 * each byte, because a loop over bytes mispredicts a branch at the end of every word. */

enum { BLOCK = 64, SLICE = 1 << 16 };

static const uint64_t ONES = 0x0101010101010101U, TOPS = 0x8080808080808080U;

/* Sets the top bit of each byte whose low seven bits are from `first` to `last`. */
static uint64_t bytes_within(uint64_t bytes, unsigned first, unsigned last) {
    uint64_t low = bytes & ~TOPS;
    return (low + (0x80 - first) * ONES) & ~(low + (0x7F - last) * ONES) & TOPS;
}

/* Lowers the case of a block in place, and returns the mask of the bytes that belong to pieces. */
static uint64_t fold_block(char *block, uint64_t *all_bytes) {
    uint64_t mask = 0;
    for (int at = 0; at < BLOCK; at += 8) {
        uint64_t bytes;
        memcpy(&bytes, block + at, sizeof bytes);
        bytes |= (bytes_within(bytes, 'A', 'Z') & ~bytes) >> 2;
        memcpy(block + at, &bytes, sizeof bytes);
        uint64_t tops = bytes_within(bytes, 'a', 'z') | bytes_within(bytes, '0', '9');
        mask |= (((tops | bytes) & TOPS) * 0x0002040810204081U) >> 56 << at;
        *all_bytes |= bytes;
    }
    return mask;
}

static bool is_ascii(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (text[i] & 0x80) return false;
    return true;
}

/* `text` fills whole blocks, and ends with a separator. */
static bool split_blocks(char *text, size_t size, TokenSink words, TokenSink others, Error *error) {
    uint64_t carry = 0, all_bytes = 0;
    size_t start = 0;
    for (size_t block = 0; block < size; block += BLOCK) {
        uint64_t inside = fold_block(text + block, &all_bytes), before = inside << 1 | carry;
        uint64_t starts = inside & ~before, ends = before & ~inside;
        for (; ends; ends &= ends - 1, carry = 0) {
            if (!carry) {
                start = block + (size_t)__builtin_ctzll(starts);
                starts &= starts - 1;
            }
            size_t length = block + (size_t)__builtin_ctzll(ends) - start;
            bool plain = !(all_bytes & TOPS) || is_ascii(text + start, length);
            if (!sink_take(plain ? words : others, text + start, length, error)) return false;
        }
        if (starts) start = block + (size_t)__builtin_ctzll(starts);
        carry = inside >> (BLOCK - 1);
    }
    return true;
}

bool split_ascii(const char *text, size_t length, Buffer *scratch, TokenSink words,
                 TokenSink others, Error *error) {
    while (length) {
        size_t taken = MIN(length, SLICE);
        while (taken < length && !is_separator(text[taken])) taken++;
        size_t size = round_up(taken + 1, BLOCK);
        if (!buffer_reserve(scratch, size, error)) return false;
        char *copy = (char *)scratch->bytes;
        memset(copy + size - BLOCK, 0, BLOCK);
        memcpy(copy, text, taken);
        if (!split_blocks(copy, size, words, others, error)) return false;
        text += taken;
        length -= taken;
    }
    return true;
}

typedef enum { SPACED, UNSPACED, JOINER, DROPPED } Script;

static const struct {
    uint32_t first, last;
    Script script;
} SCRIPTS[] = {
    {0x200C, 0x200D, JOINER},       /* part of Persian and Indic words, and of emoji */
    {0x20A0, 0x20FF, DROPPED},      /* currency signs and keycaps */
    {0x3005, 0x3007, UNSPACED},     /* Han iteration marks and zero */
    {0x3040, 0x30FF, UNSPACED},     /* kana */
    {0x31F0, 0x9FFF, UNSPACED},     /* more kana, then Han */
    {0xF900, 0xFAFF, UNSPACED},     /* Han compatibility forms */
    {0xFE00, 0xFE0F, DROPPED},      /* variation selectors */
    {0xFF66, 0xFF9F, UNSPACED},     /* half-width kana */
    {0x1F000, 0x1FFFF, DROPPED},    /* emoji */
    {0x20000, 0x3FFFF, UNSPACED},   /* rare Han */
    {0x40000, UINT32_MAX, DROPPED}, /* no letters here: what broken UTF-8 decodes to */
};

static size_t character_size(const char *character) {
    uint8_t lead = (uint8_t)*character;
    return lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

static Script script_of(const char *character) {
    size_t size = character_size(character);
    if (size < 3) return SPACED;
    uint32_t code = (uint8_t)*character & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) code = code << 6 | ((uint8_t)character[i] & 0x3FU);
    if (code >= 0xD800 && code <= 0xDFFF) return DROPPED;
    for (size_t i = 0; i < COUNT_OF(SCRIPTS) && code >= SCRIPTS[i].first; i++)
        if (code <= SCRIPTS[i].last) return SCRIPTS[i].script;
    return SPACED;
}

static bool take_pairs(const char *run, const char *end, TokenSink sink, Error *error) {
    do {
        const char *second = run + character_size(run);
        const char *after = second < end ? second + character_size(second) : end;
        if (!sink_take(sink, run, (size_t)(after - run), error)) return false;
        run = second;
    } while (run < end && run + character_size(run) < end);
    return true;
}

static bool take_word(const char *word, size_t length, Buffer *scratch, TokenSink sink,
                      Error *error) {
    if (length <= 2 || memcmp(word + length - 2, SIGMA, 2) != 0)
        return sink_take(sink, word, length, error);
    scratch->size = 0;
    return buffer_append(scratch, word, length - 2, error) &&
           buffer_append(scratch, FINAL_SIGMA, 2, error) &&
           sink_take(sink, (const char *)scratch->bytes, length, error);
}

bool split_scripts(const char *word, size_t length, Buffer *scratch, TokenSink sink, Error *error) {
    for (const char *at = word, *end = word + length; at < end;) {
        const char *run = at;
        Script script = script_of(run);
        for (; at < end; at += character_size(at)) {
            Script next = script_of(at);
            if (next != script && (script != SPACED || next != JOINER)) break;
        }
        if (script == UNSPACED && !take_pairs(run, at, sink, error)) return false;
        if (script == SPACED && !take_word(run, (size_t)(at - run), scratch, sink, error))
            return false;
    }
    return true;
}
