#include "text/unicode.h"

#include "text/utf8.h"

/* A character folds to itself if fold_length is 0, to itself plus `fold` if it is 1, and otherwise
 * to the characters at EXPANSIONS[fold]. What it folds to is fully decomposed. */
typedef struct {
    uint8_t kind, combining_class, composes, fold_length;
    int32_t fold;
} Properties;

typedef struct {
    uint32_t first, second, composite;
} Composition;

#include "text/unicode_data.inc"

/* Annex 15 allows this limit on the marks that are sorted together. It keeps the time linear. */
enum { MAX_MARKS = 30 };

/* The one mark that folds to a letter. It does so last, once it is in order among the others. */
enum { IOTA_SUBSCRIPT = 0x345, IOTA = 0x3B9 };

static const Properties *properties_of(uint32_t code) {
    uint32_t branch = ROOT[code >> (BRANCH_BITS + LEAF_BITS)];
    uint32_t leaf = BRANCHES[branch << BRANCH_BITS | (code >> LEAF_BITS) % (1U << BRANCH_BITS)];
    return &PROPERTIES[LEAVES[leaf << LEAF_BITS | code % (1U << LEAF_BITS)]];
}

bool unicode_is_space(uint32_t code) {
    return properties_of(code)->kind == SPACE;
}

/* Joiners and tags are invisible too, but after an emoji they choose the picture. */
static bool vanishes(CharacterKind kind, const Character *first, const Character *end) {
    if (kind != EMOJI_JOINER && kind != EMOJI_TAG) return kind == INVISIBLE;
    if (end == first) return true;
    return end[-1].kind != EMOJI && end[-1].kind != SKIN_TONE && end[-1].kind != EMOJI_TAG;
}

/* Appends a folded character, keeping marks in canonical order. There must be room for it. */
static inline void append(Characters *characters, uint32_t code, const Properties *is) {
    Character *first = characters->items;
    Character *end = first + characters->count, *at = end;
    if (vanishes(is->kind, first, end)) return;
    if (is->combining_class)
        for (; at > first && end - at < MAX_MARKS && at[-1].combining_class > is->combining_class;
             at--)
            at[0] = at[-1];
    *at = (Character){code, is->kind, is->combining_class, is->composes};
    characters->count++;
}

static bool decompose(Span text, Characters *characters, Error *error) {
    while (text.at < text.end) {
        uint32_t code = utf8_next(&text);
        const Properties *is = properties_of(code);
        if (!array_reserve(characters, is->fold_length + 1U, error)) return false;
        if (!is->fold_length) append(characters, code, is);
        for (int i = 0; i < is->fold_length; i++) {
            uint32_t part =
                is->fold_length == 1 ? code + (uint32_t)is->fold : EXPANSIONS[is->fold + i];
            append(characters, part, properties_of(part));
        }
    }
    return true;
}

/* By section 3.12 of the Unicode Standard. Returns 0 if the two make no syllable. */
static uint32_t compose_hangul(uint32_t first, uint32_t second) {
    enum { SYLLABLE = 0xAC00, LEAD = 0x1100, VOWEL = 0x1161, TRAIL = 0x11A8 };
    enum { LEADS = 19, VOWELS = 21, ENDINGS = 28 };
    if (first - LEAD < LEADS && second - VOWEL < VOWELS)
        return SYLLABLE + ((first - LEAD) * VOWELS + second - VOWEL) * ENDINGS;
    bool is_open = first - SYLLABLE < LEADS * VOWELS * ENDINGS && (first - SYLLABLE) % ENDINGS == 0;
    return is_open && second - TRAIL < ENDINGS - 1 ? first + 1 + second - TRAIL : 0;
}

static int compare_pairs(const void *left, const void *right) {
    const Composition *a = left, *b = right;
    return a->first != b->first ? (int)a->first - (int)b->first : (int)a->second - (int)b->second;
}

/* Merges `second` into `starter`, if one character stands for both. */
static bool compose_pair(Character *starter, uint32_t second) {
    Composition pair = {starter->code, second, 0};
    const Composition *found =
        bsearch(&pair, COMPOSITIONS, COUNT_OF(COMPOSITIONS), sizeof pair, compare_pairs);
    uint32_t composite = found ? found->composite : compose_hangul(starter->code, second);
    if (composite) starter->code = composite;
    return composite != 0;
}

/* The canonical composition algorithm, of section 3.11. A composite keeps its starter's kind. */
static void compose(Characters *characters) {
    Character *first = characters->items, *kept = first, *starter = NULL;
    for (Character *at = first; at < first + characters->count; at++) {
        if (at->code == IOTA_SUBSCRIPT) *at = (Character){.code = IOTA, .kind = LETTER};
        if (at->composes && starter &&
            (kept - 1 == starter || kept[-1].combining_class < at->combining_class) &&
            compose_pair(starter, at->code))
            continue;
        if (!at->combining_class) starter = kept;
        *kept++ = *at;
    }
    *kept = (Character){.kind = OTHER};
    characters->count = (size_t)(kept - first);
}

bool unicode_fold(Span text, Characters *characters, Error *error) {
    characters->count = 0;
    if (!decompose(text, characters, error) || !array_reserve(characters, 1, error)) return false;
    compose(characters);
    return true;
}
