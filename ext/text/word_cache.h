/* The vector and the weight of any token. Each is fetched, or made from its spelling, once, and is
 * then remembered. */
#pragma once

#include "text/task.h"
#include "text/word_index.h"

typedef struct {
    const float *vector; /* NULL if there is none; it need only last until the next fetch */
    double count;        /* 0 if it is not known */
} WordRow;

/* Where words come from. */
typedef struct {
    int dim;
    EmbedSettings settings;
    WordIndex index;
    bool (*fetch)(void *context, Word word, WordRow *row, Error *error);
    void *context;
} WordSource;

typedef struct {
    float weight;  /* of the word in a text, or 0 if it has no vector */
    float count;   /* in the corpus, or 0 */
    uint32_t row;  /* among the vectors */
    uint32_t uses; /* free for the caller to count in */
    uint32_t hits; /* how often it was found, halved whenever the cache is thinned */
    bool is_guess, starts_phrase;
} CachedWord;

/* Set the source of a zeroed one. */
typedef struct {
    WordSource source;
    Dictionary tokens;
    ARRAY(CachedWord) words;
    FloatArray vectors;
} WordCache;

/* The token's number, or NO_WORD on failure. */
uint32_t word_cache_find(WordCache *cache, Word token, Error *error);

static inline CachedWord *word_cache_at(const WordCache *cache, uint32_t number) {
    return cache->words.items + number;
}

static inline float *word_cache_vector(const WordCache *cache, const CachedWord *word) {
    return cache->vectors.items + (size_t)word->row * (size_t)cache->source.dim;
}

/* About how many bytes it holds. */
size_t word_cache_size(const WordCache *cache);

/* Forgets the half that was found least, which renumbers the rest. */
bool word_cache_thin(WordCache *cache, Error *error);

void word_cache_free(WordCache *cache);
