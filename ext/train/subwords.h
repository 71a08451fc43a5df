/* Words as weighted sums of rows. A word's parts are a row of its own, which has the word's number,
 * and one for each character n-gram that it shares with another word (Bojanowski et al., 2017). An
 * n-gram that no other word has would only ever move with the word's own row, so it is folded into
 * that. No hashing is needed, then, and no two n-grams collide. */
#pragma once

#include "base/progress.h"
#include "kernel/bags.h"
#include "text/dictionary.h"

enum { MAX_PARTS = 128 };

/* Lengths in characters, where the start and the end of a word count as one each. */
typedef struct {
    int shortest, longest;               /* of the n-grams that may stand anywhere */
    int shortest_prefix, longest_prefix; /* of further ones, at the start */
} NgramSizes;

typedef struct {
    uint32_t words, rows;
    uint32_t *starts;    /* of each word's terms, and then their end */
    ARRAY(Addend) terms; /* a word's own row comes first */
} Subwords;

/* Fills a zeroed one, in which each word is the mean of itself and its n-grams. With sizes of
 * zero, each is just its own row. */
bool subwords_find(Subwords *subwords, const WordList *words, NgramSizes sizes, Progress *progress,
                   Error *error);

static inline Addend *subwords_terms(const Subwords *subwords, uint32_t word) {
    return subwords->terms.items + subwords->starts[word];
}

static inline Bag subwords_of(const Subwords *subwords, uint32_t word) {
    return (Bag){subwords_terms(subwords, word),
                 subwords->starts[word + 1] - subwords->starts[word]};
}

void subwords_free(Subwords *subwords);
