/* Joins two tokens that make a phrase into one, as new_york. */
#pragma once

#include "text/dictionary.h"

#define PHRASE_JOINT '_'

/* Set the first four fields of a zeroed one. */
typedef struct {
    /* Whether `joined` is a phrase, whose first word has `first` bytes. False after an error. */
    bool (*is_phrase)(void *context, Word joined, size_t first, Error *error);
    void *context;
    TokenSink next;
    bool keeps_words; /* a phrase is given as well as its words, and not in their place */

    Buffer held; /* the last token, if it may yet start a phrase */
} Joiner;

TokenSink joiner_sink(Joiner *joiner);

/* Ends a text. */
bool joiner_flush(Joiner *joiner, Error *error);

void joiner_free(Joiner *joiner);
