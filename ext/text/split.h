/* The tokenizers `whitespace` and `unicode`. No stray byte gets into their tokens. */
#pragma once

#include "text/segment.h"

/* Gives what stands between white space, NULs or stray bytes, as written. */
bool split_at_spaces(const char *text, size_t length, TokenSink sink, Error *error);

/* The words that a sink has a use for; it must ignore others. After an error, `has` is false. */
typedef struct {
    bool (*has)(void *context, const char *token, size_t length, Error *error);
    void *context;
} Lexicon;

/* A zeroed one is ready. */
typedef struct {
    Lexicon lexicon; /* optional */
    Buffer slice;
    Segmenter segmenter;
} Splitter;

/* Gives the tokens that segment() would, and is much quicker on ASCII.
 *
 * A lexicon may come from another tokenizer, as imported vectors do. So a token that it lacks is
 * cut at its punctuation, and the word that it came from is also given as written. */
bool split_words(Splitter *splitter, const char *text, size_t length, TokenSink sink, Error *error);

void splitter_free(Splitter *splitter);
