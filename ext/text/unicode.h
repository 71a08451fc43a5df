/* Folds the many ways to type a text into one, and says what kind each character is. The form is
 * NFKC_Casefold of Unicode's annex 44, with the few changes that tools/unicode/generate.py lists.
 */
#pragma once

#include "base/array.h"
#include "base/text.h"

typedef enum {
    OTHER,
    SPACE,
    INVISIBLE,
    LETTER,
    DIGIT,
    MARK,    /* belongs to the character before it */
    STACKER, /* a mark that also draws the next consonant under the last, as in Khmer */

    /* The letters of scripts that put no spaces between words. */
    UNSPACED,
    KANA,
    LEADING_VOWEL, /* is written before its consonant, as in Thai */

    /* The parts of an emoji, by Unicode's technical standard 51. */
    EMOJI,
    SKIN_TONE,
    FLAG_LETTER,
    KEYCAP,
    EMOJI_JOINER,
    EMOJI_TAG,
} CharacterKind;

typedef struct {
    uint32_t code;
    uint8_t kind, combining_class;
    bool composes; /* with some character before it */
} Character;

typedef ARRAY(Character) Characters;

/* Replaces the contents of `characters`. One more of kind OTHER follows the
 * last, uncounted, so that a reader may always look ahead. Stray bytes are of kind OTHER too. */
bool unicode_fold(Span text, Characters *characters, Error *error);

bool unicode_is_space(uint32_t code);
