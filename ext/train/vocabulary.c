#include "train/vocabulary.h"

#include "text/hash.h"

enum { MAX_SKETCH = 32 << 20 };

/* Counting is exact, yet most rare words never take up memory. A first pass adds the counts into a
 * byte for each hash, which can only overstate them; a second admits the words that may be frequent
 * enough. */
typedef struct {
    uint8_t *sketch;
    size_t sketch_size;
    uint64_t min_count;
    const Dictionary *stopwords;
    Dictionary candidates; /* the earlier model's words come first */
    uint32_t inherited;
} Census;

typedef struct {
    uint64_t count;
    Word word;
} Ranked;

static uint8_t *sketch_cell(const Census *census, Word word) {
    return &census->sketch[(hash_bytes(word.text, word.length) >> 32) * census->sketch_size >> 32];
}

static bool sketch_words(void *context, const Segment *segment, const WordList *list,
                         Error *error) {
    (void)segment, (void)error;
    for (uint32_t id = 0; id < words_size(list); id++) {
        uint8_t *cell = sketch_cell(context, words_at(list, id));
        *cell = (uint8_t)MIN(*cell + words_entries(list)[id].count, UINT8_MAX);
    }
    return true;
}

static bool admit_words(void *context, const Segment *segment, const WordList *list, Error *error) {
    (void)segment;
    Census *census = context;
    for (uint32_t id = 0; id < words_size(list); id++) {
        Word word = words_at(list, id);
        if (*sketch_cell(census, word) < MIN(census->min_count, UINT8_MAX)) continue;
        if (dictionary_find(census->stopwords, word) != NO_WORD) continue;
        if (!dictionary_count(&census->candidates, word, words_entries(list)[id].count, error))
            return false;
    }
    return true;
}

static bool inherit_words(Census *census, const Model *earlier, Error *error) {
    for (uint32_t id = 0; earlier && id < earlier->size; id++) {
        Word word = model_word(earlier, id);
        if (dictionary_find(census->stopwords, word) != NO_WORD) continue;
        *sketch_cell(census, word) = UINT8_MAX;
        if (!dictionary_count(&census->candidates, word, model_count(earlier, id), error))
            return false;
    }
    census->inherited = words_size(&census->candidates.words);
    return true;
}

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return (a->word.text > b->word.text) - (a->word.text < b->word.text); /* the first seen */
}

static bool rank_words(const Census *census, const WordList *list, int max_vocab,
                       Dictionary *vocabulary, Error *error) {
    Ranked *ranked = allocate(words_size(list), sizeof *ranked, error);
    if (!ranked) return false;
    size_t size = 0;
    for (uint32_t id = 0; id < words_size(list); id++) {
        uint64_t count = words_entries(list)[id].count;
        if (id < census->inherited || count >= census->min_count)
            ranked[size++] = (Ranked){count, words_at(list, id)};
    }
    qsort(ranked, size, sizeof *ranked, compare_ranked);
    if (max_vocab) size = MIN(size, (size_t)max_vocab);
    for (size_t i = 0; i < size && !failed(error); i++)
        dictionary_count(vocabulary, ranked[i].word, ranked[i].count, error);
    deallocate(ranked);
    return !failed(error);
}

bool vocabulary_rank(Dictionary *vocabulary, const WordList *words, Error *error) {
    return rank_words(&(Census){0}, words, 0, vocabulary, error);
}

static bool explain_empty(const Census *census, const Tally *tally, Error *error) {
    if (!tally->tokens)
        return fail(error, ERROR_INPUT,
                    "the vocabulary is empty: the tokenizer found no word in the text");
    bool stops = words_size(&census->stopwords->words) > 0;
    if (census->min_count == 1)
        return fail(error, ERROR_INPUT, "the vocabulary is empty: every word is among stopwords");
    return fail(error, ERROR_INPUT,
                "the vocabulary is empty: no word%s occurs %d times; lower min_count",
                stops ? " outside stopwords" : "", (int)census->min_count);
}

bool vocabulary_choose(Dictionary *vocabulary, const Tally *tally, const Model *earlier,
                       const Dictionary *stopwords, const TrainSettings *settings, Error *error) {
    Census census = {.sketch_size = (size_t)MIN(4 * tally->listed + 1, MAX_SKETCH),
                     .min_count = (uint64_t)MAX(settings->min_count, 1),
                     .stopwords = stopwords};
    census.sketch = allocate(census.sketch_size, 1, error);
    bool ok =
        census.sketch && inherit_words(&census, earlier, error) &&
        tally_visit(tally, sketch_words, &census, error) &&
        tally_visit(tally, admit_words, &census, error) &&
        rank_words(&census, &census.candidates.words, settings->max_vocab, vocabulary, error) &&
        (words_size(&vocabulary->words) || explain_empty(&census, tally, error));
    deallocate(census.sketch);
    dictionary_free(&census.candidates);
    return ok;
}
