/* The two random choices that follow the words' counts: negatives, and which tokens to skip. */
#pragma once

#include "base/random.h"
#include "text/dictionary.h"

/* Walker's alias method: a column holds its own word up to `share`, and one other word above. */
typedef struct {
    uint32_t share, alias;
} AliasColumn;

typedef struct {
    uint32_t size;
    AliasColumn *columns;
    uint32_t *keep; /* each word's chance to be kept, out of 2^32, after that of ROW_END */
} Sampler;

/* Negatives come in proportion to count^power. A word with a share f of the text is kept with the
 * chance sqrt(sample / f) + sample / f, as in word2vec; a `sample` of 0 keeps all. */
bool sampler_build(Sampler *sampler, const WordList *words, double power, double sample,
                   Error *error);
void sampler_free(Sampler *sampler);

static inline uint32_t sampler_negative(const Sampler *sampler, Random *random) {
    uint64_t bits = random_next(random);
    uint32_t word = (uint32_t)((bits >> 32) * sampler->size >> 32);
    AliasColumn column = sampler->columns[word];
    uint32_t own = 0 - (uint32_t)((uint32_t)bits < column.share); /* no branch could guess it */
    return (word & own) | (column.alias & ~own);
}

/* Drops tokens of frequent words from `ids`, and returns how many are left. */
size_t sampler_thin(const Sampler *sampler, uint32_t *ids, size_t length, Random random);
