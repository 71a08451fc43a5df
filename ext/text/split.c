#include "text/split.h"

#include "text/unicode.h"
#include "text/utf8.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static bool is_ascii_separator(uint32_t code) {
    return code == ' ' || code == '\0' || (code >= '\t' && code <= '\r');
}

static bool is_separator(uint32_t code) {
    return code < 0x80 ? is_ascii_separator(code) : code == STRAY_BYTE || unicode_is_space(code);
}

/* Gives what stands between the characters that `parts` accepts. */
static inline bool split_at(bool (*parts)(uint32_t), Span text, TokenSink sink, Error *error) {
    for (const char *start = text.at;; start = text.at) {
        const char *end = start;
        while (text.at < text.end && !parts(utf8_next(&text))) end = text.at;
        if (end > start && !sink_take(sink, start, (size_t)(end - start), error)) return false;
        if (text.at == text.end) return true;
    }
}

bool split_at_spaces(const char *text, size_t length, TokenSink sink, Error *error) {
    const char *end = text + length;
    return split_at(is_separator, (Span){skip_byte_order_mark(text, end), end}, sink, error);
}

typedef struct {
    Lexicon lexicon;
    TokenSink sink;
    bool any_unknown;
} Lookup;

static bool is_inner_punctuation(uint32_t code) {
    return code == '\'' || code == '_' || code == '.' || code == ',';
}

static bool take_whole_or_parts(void *context, const char *token, size_t length, Error *error) {
    Lookup *lookup = context;
    if (lookup->lexicon.has(lookup->lexicon.context, token, length, error))
        return sink_take(lookup->sink, token, length, error);
    lookup->any_unknown = true;
    return !failed(error) &&
           split_at(is_inner_punctuation, span_of(token, length), lookup->sink, error);
}

static bool split_piece(Splitter *splitter, Span piece, TokenSink sink, Error *error) {
    if (!splitter->lexicon.has) return segment(&splitter->segmenter, piece, sink, error);
    Lookup lookup = {splitter->lexicon, sink, false};
    return segment(&splitter->segmenter, piece, (TokenSink){take_whole_or_parts, &lookup}, error) &&
           (!lookup.any_unknown || split_at(is_separator, piece, sink, error));
}

/* Text is first cut into pieces, at the ASCII characters that can be no part of a token. A plain
 * piece is a token as it stands, and only the others need segment(). The cuts
 * come from masks with a bit for each of 64 bytes, because a loop over bytes mispredicts a branch
 * at the end of every word. */

enum { BLOCK = 64, SLICE = 1 << 16 };

typedef uint8_t Bytes __attribute__((vector_size(16)));

typedef struct {
    uint64_t plain;   /* ASCII letters and digits, and the punctuation that joins them */
    uint64_t special; /* the other bytes of pieces */
} BlockMasks;

static Bytes load_bytes(const char *at) {
    Bytes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static Bytes within(Bytes bytes, uint8_t first, uint8_t last) {
    return (Bytes)(bytes - first <= (uint8_t)(last - first));
}

static Bytes is_alphanumeric(Bytes bytes) {
    return within(bytes | 0x20, 'a', 'z') | within(bytes, '0', '9');
}

/* The punctuation that can join two parts of a word, or start a keycap. */
static Bytes may_be_in_token(Bytes bytes) {
    return (Bytes)((bytes == '\'') | (bytes == '_') | (bytes == '.') | (bytes == ',') |
                   (bytes == '#') | (bytes == '*'));
}

/* Gathers the top bit of each byte. */
static uint64_t mask_of(Bytes flags) {
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)flags);
#else
    uint64_t halves[2];
    memcpy(halves, &flags, sizeof halves);
    for (int i = 0; i < 2; i++)
        halves[i] = (halves[i] & 0x8080808080808080U) * 0x0002040810204081U >> 56;
    return halves[0] | halves[1] << 8;
#endif
}

typedef enum { CUT, JOIN, UNDECIDED } Verdict;

/* What segment() does with the punctuation before a word, in the cases that ASCII alone decides. */
static Verdict judge_punctuation(char before, char mark, char after) {
    if ((before | after) & 0x80) return UNDECIDED;
    bool in_number = is_digit(before) && is_digit(after);
    switch (mark) {
    case '_': return is_letter(before) || is_digit(before) ? JOIN : CUT;
    case '\'': return is_letter(before) && is_letter(after) ? JOIN : CUT;
    case '.': return in_number ? JOIN : CUT;
    case ',': return in_number ? UNDECIDED : CUT;
    default: return CUT;
    }
}

/* Lowers the case of a block's ASCII in place. It also reads the bytes on each side. */
static BlockMasks scan_block(char *block, bool joins_are_plain) {
    BlockMasks masks = {0};
    uint64_t punctuation = 0;
    for (size_t at = 0; at < BLOCK; at += sizeof(Bytes)) {
        Bytes bytes = load_bytes(block + at);
        masks.plain |= mask_of(is_alphanumeric(bytes)) << at;
        masks.special |= mask_of(bytes) << at;
        punctuation |= mask_of(may_be_in_token(bytes)) << at;
        bytes |= within(bytes, 'A', 'Z') & 0x20;
        memcpy(block + at, &bytes, sizeof bytes);
    }
    Bytes next = load_bytes(block + BLOCK);
    uint64_t words = masks.plain | masks.special,
             next_words = mask_of(is_alphanumeric(next) | next);
    punctuation &= words >> 1 | next_words << (BLOCK - 1);
    for (; punctuation; punctuation &= punctuation - 1) {
        int at = __builtin_ctzll(punctuation);
        Verdict verdict = judge_punctuation(block[at - 1], block[at], block[at + 1]);
        if (verdict == JOIN && joins_are_plain)
            masks.plain |= (uint64_t)1 << at;
        else if (verdict != CUT)
            masks.special |= (uint64_t)1 << at;
    }
    return masks;
}

/* The text fills whole blocks, ends with a separator, and is padded with more on each side. */
static bool split_slice(Splitter *splitter, char *text, size_t size, TokenSink sink, Error *error) {
    uint64_t carry = 0, special_seen = 0;
    size_t start = 0;
    for (size_t block = 0; block < size; block += BLOCK) {
        BlockMasks masks = scan_block(text + block, !splitter->lexicon.has);
        uint64_t inside = masks.plain | masks.special, before = inside << 1 | carry;
        uint64_t starts = inside & ~before, ends = before & ~inside;
        for (; ends; ends &= ends - 1, carry = special_seen = 0) {
            if (!carry) {
                start = block + (size_t)__builtin_ctzll(starts);
                starts &= starts - 1;
            }
            size_t length = block + (size_t)__builtin_ctzll(ends) - start;
            uint64_t passed = ends ^ (ends - 1);
            if (special_seen | (masks.special & passed)) {
                masks.special &= ~passed;
                if (!split_piece(splitter, span_of(text + start, length), sink, error))
                    return false;
            } else if (!sink_take(sink, text + start, length, error)) {
                return false;
            }
        }
        if (starts) start = block + (size_t)__builtin_ctzll(starts);
        carry = inside >> (BLOCK - 1);
        special_seen |= masks.special;
    }
    return true;
}

bool split_words(Splitter *splitter, const char *text, size_t length, TokenSink sink,
                 Error *error) {
    while (length) {
        size_t taken = MIN(length, SLICE);
        while (taken < length && !is_ascii_separator((uint8_t)text[taken])) taken++;
        size_t size = round_up(taken + 1, BLOCK);
        if (!buffer_reserve(&splitter->slice, size + 2 * sizeof(Bytes), error)) return false;
        char *copy = (char *)splitter->slice.bytes + sizeof(Bytes);
        copy[-1] = '\0';
        memset(copy + size - BLOCK, 0, BLOCK + sizeof(Bytes));
        memcpy(copy, text, taken);
        if (!split_slice(splitter, copy, size, sink, error)) return false;
        text += taken;
        length -= taken;
    }
    return true;
}

void splitter_free(Splitter *splitter) {
    buffer_free(&splitter->slice);
    segmenter_free(&splitter->segmenter);
}
