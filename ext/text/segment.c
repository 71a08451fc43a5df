#include "text/segment.h"

#include "text/unicode.h"
#include "text/utf8.h"

enum { MIDDLE_DOT = 0xB7, FINAL_SIGMA = 0x3C2, SIGMA = 0x3C3, GERSHAYIM = 0x5F4 };

typedef struct {
    Buffer *token;
    TokenSink sink;
    Error *error;
} Output;

/* A word gets back the final sigma that case folding took, so that it reads as it should. */
static bool emit(const Output *output, const Character *first, const Character *end) {
    if (!buffer_reserve(output->token, (size_t)(end - first) * UTF8_MAX_SIZE, output->error))
        return false;
    char *token = (char *)output->token->bytes, *to = token;
    for (const Character *at = first; at < end; at++)
        to =
            utf8_put(to, at->code == SIGMA && at > first && at + 1 == end ? FINAL_SIGMA : at->code);
    return sink_take(output->sink, token, (size_t)(to - token), output->error);
}

static bool is_mark(const Character *at) {
    return at->kind == MARK || at->kind == STACKER;
}

static bool starts_keycap(const Character *at) {
    return at[1].kind == KEYCAP && (at->kind == DIGIT || at->code == '#' || at->code == '*');
}

static bool starts_word(const Character *at) {
    return at->kind == LETTER || (at->kind == DIGIT && !starts_keycap(at));
}

/* Whether punctuation that follows part of a word ties it to what comes next. */
static bool joins(const Character *at) {
    switch (at->code) {
    case '_': return starts_word(at + 1);
    case '.':
    case ',': return at[-1].kind == DIGIT && at[1].kind == DIGIT && starts_word(at + 1);
    case '\'':
    case GERSHAYIM: return at[-1].kind != DIGIT && at[1].kind == LETTER;
    case MIDDLE_DOT: return at[-1].code == 'l' && at[1].code == 'l'; /* Catalan */
    default: return false;
    }
}

static const Character *word_end(const Character *at) {
    while (starts_word(at) || is_mark(at) || joins(at)) at++;
    return at;
}

/* One comma may be a decimal point. More must group thousands, in the Western or the Indian way. */
static bool is_list_of_numbers(const Character *first, const Character *end) {
    int commas = 0, digits = 0;
    bool grouped = true;
    for (const Character *at = first; at < end; at++) {
        if (at->code != ',') continue;
        for (digits = 0; at[digits + 1].kind == DIGIT;) digits++;
        grouped &= digits == 2 || digits == 3;
        commas++;
    }
    return commas > 1 && !(grouped && digits == 3);
}

static bool emit_word(const Output *output, const Character *first, const Character *end) {
    if (is_list_of_numbers(first, end))
        for (const Character *at = first; at < end; at++) {
            if (at->code != ',') continue;
            if (!emit(output, first, at)) return false;
            first = at + 1;
        }
    return emit(output, first, end);
}

static bool is_unspaced(const Character *at) {
    return at->kind == UNSPACED || at->kind == KANA || at->kind == LEADING_VOWEL;
}

/* A cluster is a letter with the vowels, marks and stacked letters that no word can part from it.
 */
static const Character *cluster_end(const Character *at) {
    do at++;
    while (is_mark(at) ||
           (is_unspaced(at) && (at[-1].kind == LEADING_VOWEL || at[-1].kind == STACKER)));
    return at;
}

/* Gives each cluster and each pair of neighbours, so a word has the same tokens inside a run as on
 * its own. One kana among others is only a sound, and is left out. Returns the end of the run. */
static const Character *emit_ngrams(const Output *output, const Character *at) {
    for (const Character *previous = NULL, *end; is_unspaced(at); previous = at, at = end) {
        end = cluster_end(at);
        if (previous && !emit(output, previous, end)) return NULL;
        bool is_sound = at->kind == KANA && (previous || is_unspaced(end));
        if (!is_sound && !emit(output, at, end)) return NULL;
    }
    return at;
}

static const Character *emoji_end(const Character *at) {
    if (at->kind == FLAG_LETTER) return at + 1 + (at[1].kind == FLAG_LETTER);
    do at++;
    while (at->kind == SKIN_TONE || at->kind == EMOJI_TAG ||
           (at->kind == EMOJI_JOINER && at[1].kind == EMOJI) || at[-1].kind == EMOJI_JOINER);
    return at;
}

/* Gives the tokens that start here, if any. Returns where to go on, or NULL after an error. */
static const Character *emit_next(const Output *output, const Character *at) {
    if (is_unspaced(at)) return emit_ngrams(output, at);
    if (starts_word(at)) {
        const Character *end = word_end(at);
        return emit_word(output, at, end) ? end : NULL;
    }
    bool is_emoji = at->kind == EMOJI || at->kind == SKIN_TONE || at->kind == FLAG_LETTER;
    if (!is_emoji && !starts_keycap(at)) return at + 1;
    const Character *end = is_emoji ? emoji_end(at) : at + 2;
    return emit(output, at, end) ? end : NULL;
}

bool segment(Segmenter *segmenter, Span text, TokenSink sink, Error *error) {
    if (!unicode_fold(text, &segmenter->characters, error)) return false;
    const Character *at = segmenter->characters.items;
    const Character *end = at + segmenter->characters.count;
    Output output = {&segmenter->token, sink, error};
    while (at && at < end) at = emit_next(&output, at);
    return at != NULL;
}

void segmenter_free(Segmenter *segmenter) {
    array_free(&segmenter->characters);
    buffer_free(&segmenter->token);
}
