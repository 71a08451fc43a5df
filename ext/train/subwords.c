#include "train/subwords.h"

#include "base/text.h"

enum { LONGEST_WORD = 96, POLL_WORDS = 256 }; /* in bytes; a longer token has no n-grams */

/* A word with a space at each end, and in place of each underscore. */
typedef struct {
    char text[LONGEST_WORD + 2];
    uint8_t starts[LONGEST_WORD + 3]; /* of each character, and then the end */
    int characters;
} Padded;

/* Numbers and codes that look alike do not mean alike, so they have no n-grams. */
static bool pad(Word word, Padded *padded) {
    if (word.length > LONGEST_WORD) return false;
    padded->characters = 0;
    for (size_t at = 0; at < word.length + 2; at++) {
        char byte = at && at <= word.length ? word.text[at - 1] : ' ';
        if (is_digit(byte)) return false;
        padded->text[at] = byte == '_' ? ' ' : byte;
        if ((byte & 0xC0) != 0x80) padded->starts[padded->characters++] = (uint8_t)at;
    }
    padded->starts[padded->characters] = (uint8_t)(word.length + 2);
    return true;
}

static bool is_wanted(NgramSizes sizes, int size, bool is_prefix) {
    return (size >= sizes.shortest && size <= sizes.longest) ||
           (is_prefix && size >= sizes.shortest_prefix && size <= sizes.longest_prefix);
}

static size_t list_ngrams(const Padded *padded, NgramSizes sizes, Word *ngrams) {
    size_t count = 0;
    int longest = MAX(sizes.longest, sizes.longest_prefix);
    for (int first = 0; first < padded->characters; first++) {
        const char *text = padded->text + padded->starts[first];
        for (int size = 2; size <= MIN(longest, padded->characters - first); size++) {
            Word ngram = {text, (size_t)(padded->starts[first + size] - padded->starts[first])};
            if (count < MAX_PARTS - 1 && is_wanted(sizes, size, *text == ' '))
                ngrams[count++] = ngram;
            if (text[ngram.length - 1] == ' ') break;
        }
    }
    return count;
}

/* For now, a term's row is the n-gram's number in the dictionary, which counts its uses. */
static bool add_word(Subwords *subwords, Dictionary *seen, Word word, NgramSizes sizes,
                     Error *error) {
    Padded padded;
    Word ngrams[MAX_PARTS];
    size_t count = pad(word, &padded) ? list_ngrams(&padded, sizes, ngrams) : 0;
    Addend *terms = array_extend(&subwords->terms, 1 + count, error);
    if (!terms) return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = terms[1 + i].row = dictionary_add(seen, ngrams[i], error);
        if (id == NO_WORD) return false;
        words_entries(&seen->words)[id].count++;
    }
    subwords->starts[++subwords->words] = (uint32_t)subwords->terms.count;
    return true;
}

/* Gives rows to the n-grams that are shared, and drops the others. */
static void keep_shared(Subwords *subwords, const WordList *seen) {
    WordEntry *entries = words_entries(seen); /* their counts turn into rows, or 0 */
    subwords->rows = subwords->words;
    for (uint32_t id = 0; id < words_size(seen); id++)
        entries[id].count = entries[id].count > 1 ? subwords->rows++ : 0;

    Addend *terms = subwords->terms.items;
    uint32_t kept = 0;
    for (uint32_t word = 0, begin = 0; word < subwords->words; word++) {
        uint32_t end = subwords->starts[word + 1], own = kept++;
        float share = 1 / (float)(end - begin);
        for (uint32_t i = begin + 1; i < end; i++) {
            uint32_t row = (uint32_t)entries[terms[i].row].count;
            if (row) terms[kept++] = (Addend){row, share};
        }
        terms[own] = (Addend){word, 1 - share * (float)(kept - own - 1)};
        subwords->starts[word + 1] = kept;
        begin = end;
    }
}

bool subwords_find(Subwords *subwords, const WordList *words, NgramSizes sizes, Progress *progress,
                   Error *error) {
    Dictionary seen = {0};
    subwords->starts = allocate((size_t)words_size(words) + 1, sizeof *subwords->starts, error);
    bool ok = subwords->starts != NULL;
    for (uint32_t word = 0; ok && word < words_size(words); word++)
        ok = add_word(subwords, &seen, words_at(words, word), sizes, error) &&
             progress_poll_every(POLL_WORDS, word, progress, error);
    if (ok) keep_shared(subwords, &seen.words);
    dictionary_free(&seen);
    return ok;
}

void subwords_free(Subwords *subwords) {
    deallocate(subwords->starts);
    array_free(&subwords->terms);
}
