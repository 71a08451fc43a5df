/* From counted text to a model. */
#pragma once

#include "train/model.h"
#include "train/settings.h"
#include "train/tally.h"

typedef struct {
    Tally *tally; /* closed; its text is freed on the way, to make room */
    const Dictionary *stopwords;
    const Model *earlier; /* to train on from, or NULL */
    bool is_imported;     /* it came from vec_model */
    TrainSettings settings;
    Word options; /* stored in the model */
    uint64_t seed;
    int threads;
    size_t size_limit; /* of the model */
    Progress *progress;
} Training;

/* Writes the model into an empty buffer. */
bool train(const Training *training, Buffer *model, Error *error);
