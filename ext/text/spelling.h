/* Finds the known words that are spelt most like an unknown one: the word that a typo stands for,
 * other forms of it, or the parts of a compound.
 *
 * A word is filed under its first six characters, with each left out in turn. Two words then share
 * a key if their starts differ by at most one edit (symmetric deletion, as in SymSpell). */
#pragma once

#include "text/word_index.h"

enum {
    KEY_CHARACTERS = 6,
    SPELT_BYTES = 96, /* a longer token is no word */
    MOST_ALIKE = 6,
};

typedef struct {
    Word keys[KEY_CHARACTERS];
    char text[KEY_CHARACTERS][SPELT_BYTES];
} SpellingKeys;

/* Returns how many keys there are. Very short words have none, and nor have numbers and codes,
 * which may look alike and mean nothing alike. */
int spelling_keys(Word word, SpellingKeys *keys);

typedef struct {
    float similarity; /* from 0 to 1 */
    size_t length;
    char text[SPELT_BYTES];
} AlikeWord;

typedef struct {
    int count;
    AlikeWord words[MOST_ALIKE]; /* most alike first */
} AlikeWords;

bool spelling_find(const WordIndex *index, Word word, AlikeWords *found, Error *error);
