/* Pairs are scored by normalised pointwise mutual information (Bouma, 2009), which is 0 for chance
 * and 1 for words that never part, whatever the size of the text. */
#include "train/collocations.h"

#include "text/phrases.h"

#include <math.h>

enum { MOST_PAIRS = 1 << 19, LEAST_COUNT = 5 };

static const double LEAST_SCORE = 0.5;

typedef struct {
    const Dictionary *vocabulary;
    Dictionary pairs; /* each is the bytes of two numbers in the vocabulary */
    uint32_t pair[2]; /* the last two tokens */
} Census;

/* Makes room by forgetting the rarer half or more. A true phrase soon comes again. */
static bool prune(Dictionary *pairs, Error *error) {
    const WordList *list = &pairs->words;
    uint64_t least = 1;
    for (uint32_t left = MOST_PAIRS; left > MOST_PAIRS / 2;) {
        least *= 2;
        left = 0;
        for (uint32_t id = 0; id < words_size(list); id++)
            left += words_entries(list)[id].count >= least;
    }
    Dictionary kept = {0};
    for (uint32_t id = 0; !failed(error) && id < words_size(list); id++)
        if (words_entries(list)[id].count >= least)
            dictionary_count(&kept, words_at(list, id), words_entries(list)[id].count, error);
    dictionary_free(pairs);
    *pairs = kept;
    return !failed(error);
}

static uint64_t count_of(const Census *census, uint32_t word) {
    return word == NO_WORD ? 0 : words_entries(&census->vocabulary->words)[word].count;
}

static bool count_token(void *context, const char *token, size_t length, Error *error) {
    Census *census = context;
    uint32_t *pair = census->pair;
    pair[0] = pair[1];
    pair[1] = dictionary_find(census->vocabulary, (Word){token, length});
    if (MIN(count_of(census, pair[0]), count_of(census, pair[1])) < LEAST_COUNT) return true;
    return (words_size(&census->pairs.words) < MOST_PAIRS || prune(&census->pairs, error)) &&
           dictionary_count(&census->pairs, (Word){(char *)pair, sizeof census->pair}, 1, error);
}

static bool count_mark(void *context, uint32_t mark, Error *error) {
    (void)mark, (void)error;
    ((Census *)context)->pair[1] = NO_WORD;
    return true;
}

static bool add_phrase(Dictionary *phrases, Word first, Word second, Error *error) {
    Buffer text = {0};
    bool ok = buffer_append(&text, first.text, first.length, error) &&
              buffer_append(&text, &(char){PHRASE_JOINT}, 1, error) &&
              buffer_append(&text, second.text, second.length, error) &&
              dictionary_add(phrases, (Word){(char *)text.bytes, text.size}, error) != NO_WORD;
    buffer_free(&text);
    return ok;
}

static bool choose_phrases(const Census *census, double tokens, Dictionary *phrases, Error *error) {
    const WordList *list = &census->pairs.words, *words = &census->vocabulary->words;
    for (uint32_t id = 0; id < words_size(list); id++) {
        uint32_t pair[2];
        memcpy(pair, words_at(list, id).text, sizeof pair);
        double count = (double)words_entries(list)[id].count;
        double chance =
            (double)count_of(census, pair[0]) * (double)count_of(census, pair[1]) / tokens;
        if (count >= LEAST_COUNT && log(count / chance) >= LEAST_SCORE * log(tokens / count) &&
            !add_phrase(phrases, words_at(words, pair[0]), words_at(words, pair[1]), error))
            return false;
    }
    return true;
}

static bool find_phrases(const Tally *tally, const Dictionary *vocabulary, const Model *earlier,
                         Dictionary *phrases, Error *error) {
    Census census = {vocabulary, .pair = {NO_WORD, NO_WORD}};
    double tokens = (double)tally->tokens + (earlier ? (double)earlier->tokens : 0);
    bool ok = tally_replay(tally, (TokenSink){count_token, &census}, count_mark, error) &&
              choose_phrases(&census, tokens, phrases, error);
    dictionary_free(&census.pairs);
    const WordList *words = &vocabulary->words;
    for (uint32_t id = 0; ok && id < words_size(words); id++) {
        Word word = words_at(words, id);
        if (memchr(word.text, PHRASE_JOINT, word.length))
            ok = dictionary_add(phrases, word, error) != NO_WORD;
    }
    return ok;
}

static bool is_phrase(void *phrases, Word joined, size_t first, Error *error) {
    (void)first, (void)error;
    return dictionary_find(phrases, joined) != NO_WORD;
}

static bool pass_mark(void *context, uint32_t mark, Error *error) {
    Joiner *joiner = context;
    return joiner_flush(joiner, error) && tally_add_mark(joiner->next.context, mark, error);
}

bool collocations_join(Tally *tally, const Dictionary *vocabulary, const Model *earlier,
                       bool keeps_words, Error *error) {
    Dictionary phrases = {0};
    Tally joined = tally_start(tally->ids.files, tally->progress);
    Joiner joiner = {is_phrase, &phrases, tally_sink(&joined), .keeps_words = keeps_words};
    bool ok = find_phrases(tally, vocabulary, earlier, &phrases, error) &&
              tally_replay(tally, joiner_sink(&joiner), pass_mark, error) &&
              tally_close(&joined, error);
    joiner_free(&joiner);
    dictionary_free(&phrases);
    tally_free(tally);
    *tally = joined;
    return ok;
}
