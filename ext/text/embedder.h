/* One vector for a text, from those of its words. For each task:
 *
 *   words      their mean, in which frequent words count for less
 *   search     their sum at unit length, each times the square root of its count in the text
 *   recommend  their mean, in which earlier items count for less, and a weight for popularity */
#pragma once

#include "base/progress.h"
#include "text/phrases.h"
#include "text/word_cache.h"

/* Set cache.source and progress in a zeroed one. */
typedef struct {
    WordCache cache;
    Progress *progress;

    Joiner joiner;
    Dictionary pairs;        /* that were looked up; the count is 1 for a phrase */
    ARRAY(uint32_t) counted; /* the numbers of the words whose uses are not yet in the sum */
    double *sum, weight;
    size_t tokens;
} Embedder;

/* Whether a word has a vector, for a Lexicon. */
bool embedder_knows(void *embedder, const char *token, size_t length, Error *error);

/* Starts a text, whose tokens then go to the sink. */
bool embedder_start(Embedder *embedder, TokenSink *sink, Error *error);

/* Appends the text's vector to `vector`, or nothing if no word had one. */
bool embedder_finish(Embedder *embedder, FloatArray *vector, Error *error);

void embedder_free(Embedder *embedder);
