/* The options of vec_train and vec_tokens, and the tokenizing that they ask for. */
#pragma once

#include "sqlite/options.h"
#include "sqlite/tokenizer.h"
#include "train/model.h"
#include "train/settings.h"

typedef struct {
    TrainSettings settings;
    JobOptions job;
    char *tokenizer_spec, *stopwords_json;

    Tokenizer *tokenizer;
    Dictionary stopwords;
} TrainOptions;

/* Fills a zeroed struct. `json` may be NULL, as may `earlier`, a model to resume, whose options
 * then take the place of the defaults. */
bool train_options_read(TrainOptions *options, sqlite3 *db, sqlite3_value *json,
                        const Model *earlier, Error *error);

/* The options that shape a model, as JSON, in the first column of the statement's current row. */
sqlite3_stmt *train_options_describe(const TrainOptions *options, sqlite3 *db, Error *error);

void train_options_free(TrainOptions *options);
