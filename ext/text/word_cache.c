#include "text/word_cache.h"

#include "text/direction.h"
#include "text/hash.h"
#include "text/spelling.h"

#include <float.h>

enum { WORD_OVERHEAD = 64 };

/* Smooth inverse frequency (Arora, Liang and Ma, 2017): a word with this share counts half. */
static const double HALF_WEIGHT_SHARE = 1e-3;

/* Words that are less alike than the first say nothing about each other. From the second on, they
 * are taken for the same word. */
static const float UNRELATED = 0.5F, SAME = 0.85F;

/* A word that is less alike than the best by this much counts for 1/e as much. */
static const float SOFTNESS = 0.04F;

/* The other tasks have their weights in the vectors. */
static float weight_of(const EmbedSettings *settings, double count) {
    if (settings->task != TASK_WORDS || !(count > 0 && settings->total > 0)) return 1;
    return (float)(HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + MIN(count / settings->total, 1)));
}

static bool has_key(const WordSource *source, KeyKind kind, Word key, Word *value, Error *error) {
    IndexCursor cursor = word_index_seek(&source->index, kind, key, error);
    return word_index_next(&cursor, value);
}

/* A table need not have a column for the counts, as the model has them too. */
static bool fetch_row(const WordSource *source, Word word, WordRow *row, Error *error) {
    Word stored;
    uint64_t count;
    *row = (WordRow){0};
    if (!source->fetch(source->context, word, row, error)) return false;
    if (row->vector && row->count == 0 && has_key(source, KEY_WORD, word, &stored, error) &&
        stored.length == sizeof count) {
        memcpy(&count, stored.text, sizeof count);
        row->count = (double)count;
    }
    return !failed(error);
}

static bool fetch_neighbour(const WordCache *cache, Word word, WordRow *row, Error *error) {
    uint32_t number = dictionary_find(&cache->tokens, word);
    if (number == NO_WORD) return fetch_row(&cache->source, word, row, error);
    const CachedWord *known = word_cache_at(cache, number);
    *row = (WordRow){known->weight > 0 && !known->is_guess ? word_cache_vector(cache, known) : NULL,
                     known->count};
    return true;
}

/* A running mean of the known words that are spelt like a token. */
typedef struct {
    float *vector;
    float weight, total;
    float similarity; /* of the most alike */
} Guess;

static void guess_add(Guess *guess, const WordSource *source, WordRow row, float similarity) {
    float count = (float)MIN(MAX(row.count, 0), FLT_MAX); /* as the cache rounds it */
    if (guess->total == 0) guess->similarity = similarity;
    float odds =
        expf((similarity - guess->similarity) / SOFTNESS) * sqrtf(MIN(MAX(count, 1), 1e9F));
    float share = odds / (guess->total += odds);
    for (int i = 0; i < source->dim; i++)
        guess->vector[i] = (1 - share) * guess->vector[i] + share * row.vector[i];
    guess->weight += share * (weight_of(&source->settings, count) - guess->weight);
}

static bool guess_from_spelling(const WordCache *cache, Word token, Guess *guess, Error *error) {
    const WordSource *source = &cache->source;
    AlikeWords alike;
    if (!spelling_find(&source->index, token, &alike, error)) return false;
    for (const AlikeWord *word = alike.words; word < alike.words + alike.count; word++) {
        WordRow row;
        if (word->similarity <= MAX(UNRELATED, guess->similarity - 2.5F * SOFTNESS)) break;
        if (!fetch_neighbour(cache, (Word){word->text, word->length}, &row, error)) return false;
        if (row.vector) guess_add(guess, source, row, word->similarity);
    }
    return true;
}

/* For search, what the spelling leaves in doubt is made up by a direction that is the token's own,
 * as a rare word has. So a name that came after the training still finds its rows. */
static bool add_own_direction(const WordSource *source, Word token, float *vector, float trust,
                              Error *error) {
    float *own = allocate((size_t)source->dim, sizeof *own, error);
    if (!own) return false;
    random_direction(own, source->dim, 1 - trust, &(Random){hash_bytes(token.text, token.length)});
    for (int i = 0; i < source->dim; i++) vector[i] = trust * vector[i] + own[i];
    deallocate(own);
    return true;
}

/* Returns the weight. A word that the model has, and the table lacks, was meant to be left out. */
static float guess_vector(const WordCache *cache, Word token, float *vector, Error *error) {
    const WordSource *source = &cache->source;
    Guess guess = {.vector = memset(vector, 0, (size_t)source->dim * sizeof *vector)};
    if (has_key(source, KEY_WORD, token, &(Word){0}, error) ||
        !guess_from_spelling(cache, token, &guess, error))
        return 0;
    float trust = MIN(MAX(guess.similarity - UNRELATED, 0) / (SAME - UNRELATED), 1);
    if (source->settings.task != TASK_SEARCH) return trust * guess.weight;
    return add_own_direction(source, token, vector, trust, error) ? 1 : 0;
}

static bool describe(WordCache *cache, Word token, CachedWord *word, Error *error) {
    const WordSource *source = &cache->source;
    size_t dim = (size_t)source->dim;
    WordRow row;
    if (!array_reserve(&cache->vectors, dim, error) || !fetch_row(source, token, &row, error))
        return false;
    word->row = (uint32_t)(cache->vectors.count / MAX(dim, 1));
    word->count = (float)MIN(MAX(row.count, 0), FLT_MAX);
    word->is_guess = !row.vector;
    if (row.vector) {
        memcpy(word_cache_vector(cache, word), row.vector, dim * sizeof(float));
        word->weight = weight_of(&source->settings, row.count);
    } else if (source->settings.subwords) {
        word->weight = guess_vector(cache, token, word_cache_vector(cache, word), error);
    }
    if (word->weight > 0) cache->vectors.count += dim;
    word->starts_phrase =
        source->settings.phrases && has_key(source, KEY_PHRASE, token, &(Word){0}, error);
    return !failed(error);
}

uint32_t word_cache_find(WordCache *cache, Word token, Error *error) {
    uint32_t number = dictionary_find(&cache->tokens, token);
    if (number != NO_WORD) {
        cache->words.items[number].hits++;
        return number;
    }
    CachedWord word = {0};
    if (!describe(cache, token, &word, error) || !array_reserve(&cache->words, 1, error))
        return NO_WORD;
    number = dictionary_add(&cache->tokens, token, error);
    if (number != NO_WORD) cache->words.items[cache->words.count++] = word;
    return number;
}

size_t word_cache_size(const WordCache *cache) {
    const WordList *tokens = &cache->tokens.words;
    return cache->vectors.count * sizeof(float) + tokens->text.size +
           (size_t)words_size(tokens) * WORD_OVERHEAD;
}

static uint64_t least_hits_to_stay(const WordCache *cache) {
    for (uint64_t least = 1;; least *= 2) {
        size_t staying = 0;
        for (size_t i = 0; i < cache->words.count; i++)
            staying += cache->words.items[i].hits >= least;
        if (staying <= cache->words.count / 2) return least;
    }
}

bool word_cache_thin(WordCache *cache, Error *error) {
    Dictionary tokens = cache->tokens;
    size_t dim = (size_t)cache->source.dim;
    uint64_t least = least_hits_to_stay(cache);
    cache->tokens = (Dictionary){0};
    cache->words.count = cache->vectors.count = 0;
    for (uint32_t old = 0; old < words_size(&tokens.words); old++) {
        CachedWord word = cache->words.items[old];
        if (word.hits < least) continue;
        if (dictionary_add(&cache->tokens, words_at(&tokens.words, old), error) == NO_WORD) break;
        if (word.weight > 0) {
            memmove(cache->vectors.items + cache->vectors.count, word_cache_vector(cache, &word),
                    dim * sizeof(float));
            word.row = (uint32_t)(cache->vectors.count / MAX(dim, 1));
            cache->vectors.count += dim;
        }
        word.hits /= 2;
        cache->words.items[cache->words.count++] = word;
    }
    dictionary_free(&tokens);
    return !failed(error);
}

void word_cache_free(WordCache *cache) {
    dictionary_free(&cache->tokens);
    array_free(&cache->words);
    array_free(&cache->vectors);
}
