/* Finds the pairs of words that stand together far more often than chance would have it. */
#pragma once

#include "train/model.h"
#include "train/tally.h"

/* Replaces a closed tally by one in which such pairs of `vocabulary` are joined, as are those that
 * it has as words already. It includes the `earlier` model, which may be NULL. See Joiner for
 * `keeps_words`. */
bool collocations_join(Tally *tally, const Dictionary *vocabulary, const Model *earlier,
                       bool keeps_words, Error *error);
