#include "text/spelling.h"

#include "text/utf8.h"

enum {
    SHORTEST_WORD = 3,
    LONGEST_SWAP = 2 * UTF8_MAX_SIZE,
};

/* Lists where each character starts, and then the end. Returns their number, or 0 for a token
 * whose spelling is not to be compared. */
static int find_characters(Word word, uint8_t starts[static SPELT_BYTES + 1]) {
    int count = 0;
    if (word.length > SPELT_BYTES) return 0;
    for (size_t at = 0; at < word.length; at++) {
        if (is_digit(word.text[at])) return 0;
        if (!at || !utf8_is_continuation(word.text[at])) starts[count++] = (uint8_t)at;
    }
    starts[count] = (uint8_t)word.length;
    return count < SHORTEST_WORD ? 0 : count;
}

static bool same_word(Word a, Word b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/* A short word is also a key itself, to meet the word that has one character more. */
int spelling_keys(Word word, SpellingKeys *keys) {
    uint8_t starts[SPELT_BYTES + 1];
    int characters = find_characters(word, starts), count = 0;
    int used = MIN(characters, KEY_CHARACTERS);
    for (int gap = 0; used > SHORTEST_WORD && gap < used; gap++) {
        size_t before = starts[gap], after = (size_t)(starts[used] - starts[gap + 1]);
        memcpy(keys->text[count], word.text, before);
        memcpy(keys->text[count] + before, word.text + starts[gap + 1], after);
        keys->keys[count] = (Word){keys->text[count], before + after};
        count += !count || !same_word(keys->keys[count - 1], keys->keys[count]);
    }
    if (characters && characters < KEY_CHARACTERS) keys->keys[count++] = word;
    return count;
}

static size_t common_prefix(Word a, Word b) {
    size_t length = 0;
    while (length < MIN(a.length, b.length) && a.text[length] == b.text[length]) length++;
    return length;
}

static bool is_reordering(const char *a, const char *b, size_t length) {
    bool same = length <= LONGEST_SWAP;
    for (size_t i = 0; same && i < length; i++)
        same = memchr(a, b[i], length) && memchr(b, a[i], length);
    return same;
}

/* The bytes that two words share at their starts and their ends. Of two characters that have
 * changed places in between, most is counted too. */
static float shared_bytes(Word a, Word b) {
    size_t start = common_prefix(a, b), end = 0, rest = MIN(a.length, b.length) - start;
    while (end < rest && a.text[a.length - 1 - end] == b.text[b.length - 1 - end]) end++;
    bool swapped =
        a.length == b.length && is_reordering(a.text + start, b.text + start, rest - end);
    return (float)(start + end) + (swapped ? 0.75F * (float)(rest - end) : 0);
}

/* Of equals, the first stays ahead; under one key that is the more frequent. */
static void offer(AlikeWords *found, Word word, float similarity) {
    AlikeWord *words = found->words;
    if (found->count == MOST_ALIKE && similarity <= words[MOST_ALIKE - 1].similarity) return;
    for (int i = 0; i < found->count; i++)
        if (same_word((Word){words[i].text, words[i].length}, word)) return;
    int at = found->count < MOST_ALIKE ? found->count++ : MOST_ALIKE - 1;
    for (; at && words[at - 1].similarity < similarity; at--) words[at] = words[at - 1];
    words[at].similarity = similarity;
    words[at].length = word.length;
    memcpy(words[at].text, word.text, word.length);
}

/* The words under a key are compared with the word from `offset` on, by Dice's coefficient. */
static void try_key(const WordIndex *index, Word key, Word word, size_t offset, AlikeWords *found,
                    Error *error) {
    Word tail = {word.text + offset, word.length - offset}, other;
    IndexCursor cursor = word_index_seek(index, KEY_SPELLING, key, error);
    while (word_index_next(&cursor, &other))
        if (other.length && other.length <= SPELT_BYTES)
            offer(found, other,
                  2 * shared_bytes(tail, other) / (float)(word.length + other.length));
}

bool spelling_find(const WordIndex *index, Word word, AlikeWords *found, Error *error) {
    SpellingKeys keys;
    found->count = 0;
    for (int i = spelling_keys(word, &keys); i--;)
        try_key(index, keys.keys[i], word, 0, found, error);

    /* A short stem with a long ending, and then the words that start further in. */
    uint8_t starts[SPELT_BYTES + 1];
    int characters = find_characters(word, starts);
    for (int stem = SHORTEST_WORD; stem < MIN(characters, KEY_CHARACTERS) - 1; stem++)
        try_key(index, (Word){word.text, starts[stem]}, word, 0, found, error);
    for (int first = 2; first + SHORTEST_WORD < characters; first++) {
        float best_possible = 2 * (float)(characters - first) / (float)(2 * characters - first);
        if (found->count && found->words[0].similarity >= best_possible) break;
        size_t begin = starts[first], end = starts[MIN(first + KEY_CHARACTERS - 1, characters)];
        try_key(index, (Word){word.text + begin, end - begin}, word, begin, found, error);
    }
    return !failed(error);
}
