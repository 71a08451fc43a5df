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
    Switch subwords;
    bool imported; /* they are those of a model from vec_model, or go on from one */

    Tokenizer *tokenizer;
    Dictionary stopwords;
} TrainOptions;

/* What options are read for. */
typedef struct {
    const Model *earlier; /* to resume, or NULL; its options take the place of the defaults */
    bool pairs;
} Occasion;

/* Fills a zeroed struct. `json` may be NULL. */
bool train_options_read(TrainOptions *options, sqlite3 *db, sqlite3_value *json, Occasion occasion,
                        Error *error);

/* Fills a zeroed struct with the options that a model was made with. */
bool train_options_of(TrainOptions *options, sqlite3 *db, const Model *model, Error *error);

const char *train_options_tokenizer(const TrainOptions *options);

/* The options that shape a model, as JSON, in the first column of the statement's current row. */
sqlite3_stmt *train_options_describe(const TrainOptions *options, sqlite3 *db, Error *error);

void train_options_free(TrainOptions *options);
