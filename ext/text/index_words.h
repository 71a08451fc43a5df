/* Makes the WordIndex of a model. */
#pragma once

#include "text/task.h"
#include "text/word_index.h"

typedef struct {
    const WordList *words; /* most frequent first */
    const WordList *stopwords;
    EmbedSettings settings;
} ModelWords;

/* Fills zeroed pages. */
bool index_words(IndexPages *pages, const ModelWords *model, Error *error);
