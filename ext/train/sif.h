/* One vector for a text: the mean of its words' vectors, weighted by smooth inverse frequency
 * (Arora, Liang and Ma, 2017). Words are fetched once and remembered, up to a bound. */
#pragma once

#include "base/progress.h"
#include "text/dictionary.h"
#include "text/token.h"

typedef struct {
    const float *vector; /* NULL for an unknown word; it need only last until the next fetch */
    double share;        /* of all the words of the corpus, or 0 */
} Meaning;

/* Set the first four fields of a zeroed one. */
typedef struct {
    int dim;
    bool (*fetch)(void *source, Word word, Meaning *meaning, Error *error);
    void *source;
    Progress *progress;

    Dictionary seen; /* a word's count is where its row of `known` ends, or 0 */
    Buffer known;    /* rows of float: a vector, then its weight */
    double *sum, weight;
    size_t tokens;
} Embedder;

/* Whether a word has a vector, for a Lexicon. */
bool embedder_knows(void *embedder, const char *token, size_t length, Error *error);

/* Starts a text, whose tokens then go to the sink. */
bool embedder_start(Embedder *embedder, TokenSink *sink, Error *error);

/* Appends the mean to `vector`, or nothing if no word was known. */
bool embedder_finish(const Embedder *embedder, Buffer *vector, Error *error);

void embedder_free(Embedder *embedder);
