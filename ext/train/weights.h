/* The two tables of weights, before and after training. */
#pragma once

#include "base/progress.h"
#include "base/random.h"
#include "train/model.h"

/* Makes the tables for weights->dim, at random, to suit a text of `tokens`. */
bool weights_start(SgnsWeights *weights, size_t words, bool tied, uint64_t tokens, Random random,
                   Progress *progress, Error *error);

/* Copies the rows of the words that an earlier model knows. */
bool weights_inherit(const SgnsWeights *weights, const Dictionary *vocabulary, const Model *earlier,
                     Progress *progress, Error *error);

/* Fails if training has diverged. */
bool weights_check(const SgnsWeights *weights, size_t words, Progress *progress, Error *error);

/* Finds what the inputs have in common, which says nothing about any of them. */
void weights_find_centre(const SgnsWeights *weights, size_t words, float *centre);

void weights_free_outputs(SgnsWeights *weights);
void weights_free(SgnsWeights *weights);
