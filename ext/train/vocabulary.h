/* Which words get a vector. */
#pragma once

#include "train/model.h"
#include "train/settings.h"
#include "train/tally.h"

/* Fills an empty dictionary, most frequent word first: the words of the `earlier` model, which may
 * be NULL, and those of the text that reach min_count and are no stop words. */
bool vocabulary_choose(Dictionary *vocabulary, const Tally *tally, const Model *earlier,
                       const Dictionary *stopwords, const TrainSettings *settings, Error *error);

/* Fills an empty dictionary with all these words, most frequent first. */
bool vocabulary_rank(Dictionary *vocabulary, const WordList *words, Error *error);
