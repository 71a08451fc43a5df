#include "sqlite/train_options.h"

#include <limits.h>
#include <string.h>

enum { MAX_WINDOW = 1000, MAX_NEGATIVE = 1000, MAX_EPOCHS = 100000 };

#define SETTING(name) offsetof(TrainOptions, settings.name)

static const Option OPTIONS[] = {
    {"dim", OPTION_INT, SETTING(dim), .least = 1, .most = MAX_DIM},
    {"window", OPTION_INT, SETTING(window), .most = MAX_WINDOW},
    {"negative", OPTION_INT, SETTING(negative), .least = 1, .most = MAX_NEGATIVE},
    {"epochs", OPTION_INT, SETTING(epochs), .most = MAX_EPOCHS},
    {"min_count", OPTION_INT, SETTING(min_count), .most = INT_MAX},
    {"sample", OPTION_REAL, SETTING(sample), .most = 1},
    {"learning_rate", OPTION_REAL, SETTING(learning_rate), .least = 1e-9, .most = 1e9},
    {"negative_power", OPTION_REAL, SETTING(negative_power), .least = -2, .most = 2},
    {"max_vocab", OPTION_INT, SETTING(max_vocab), .least = 1, .most = INT_MAX},
    {"stopwords", OPTION_ARRAY, .offset = offsetof(TrainOptions, stopwords_json)},
    {"tied", OPTION_BOOL, .offset = SETTING(tied)},
    {"tokenizer", OPTION_TEXT, .offset = offsetof(TrainOptions, tokenizer_spec)},
    {"resumable", OPTION_BOOL, .offset = SETTING(resumable)},
    JOB_OPTIONS(offsetof(TrainOptions, job)),
    {0},
};

static const TrainSettings DEFAULTS = {
    .dim = 100, .window = BY_SIZE, .negative = 5, .negative_power = 0.5};

static const char *spec_of(const TrainOptions *options) {
    return options->tokenizer_spec ? options->tokenizer_spec : DEFAULT_TOKENIZER;
}

/* What suited one run or its text says nothing about the next, and is not inherited. */
static bool read_over(TrainOptions *options, sqlite3 *db, sqlite3_value *json, Error *error) {
    TrainSettings *settings = &options->settings;
    settings->learning_rate = settings->sample = settings->epochs = settings->min_count = BY_SIZE;
    settings->max_vocab = 0;
    options->job = job_defaults();
    return options_read(db, json, OPTIONS, options, error);
}

static bool check_unchanged(bool same, const char *name, Error *error) {
    return same || fail(error, ERROR_INPUT, "%s cannot change when a model is resumed", name);
}

static bool resume(TrainOptions *options, sqlite3 *db, sqlite3_value *json, const Model *earlier,
                   Error *error) {
    if (!options_parse(db, earlier->options.text, earlier->options.length, OPTIONS, options, error))
        return false;
    bool tied = options->settings.tied;
    if (!options->settings.resumable)
        return fail(error, ERROR_INPUT,
                    "this model cannot be resumed: train it with {\"resumable\": true}");
    char *spec = sqlite3_mprintf("%s", spec_of(options));
    bool ok = (spec || fail_memory(error)) && read_over(options, db, json, error) &&
              check_unchanged(options->settings.dim == earlier->dim, "dim", error) &&
              check_unchanged(options->settings.tied == tied, "tied", error) &&
              check_unchanged(sqlite3_stricmp(spec_of(options), spec) == 0, "tokenizer", error);
    sqlite3_free(spec);
    return ok;
}

static bool add_stopword(void *context, const char *token, size_t length, Error *error) {
    return dictionary_add(context, (Word){token, length}, error) != NO_WORD;
}

/* A stop word is cut like the text, so that "The" drops "the", and "being" its stem. */
static bool cut_stopword(void *context, const char *text, size_t length, Error *error) {
    TrainOptions *options = context;
    if (options->settings.baskets) return add_stopword(&options->stopwords, text, length, error);
    TokenSink sink = {add_stopword, &options->stopwords};
    return tokenizer_run(options->tokenizer, text, length, sink, error);
}

static bool read_stopwords(TrainOptions *options, sqlite3 *db, Error *error) {
    const char *json = options->stopwords_json;
    Tokenizer *elements = tokenizer_open(db, "json", error);
    Error cause = {0};
    if (elements)
        tokenizer_run(elements, json, strlen(json), (TokenSink){cut_stopword, options}, &cause);
    tokenizer_close(elements);
    if (cause.kind == ERROR_INPUT) return fail(error, ERROR_INPUT, "stopwords: %s", cause.message);
    return error_adopt(error, &cause);
}

bool train_options_read(TrainOptions *options, sqlite3 *db, sqlite3_value *json,
                        const Model *earlier, Error *error) {
    TrainSettings *settings = &options->settings;
    *settings = DEFAULTS;
    if (earlier ? !resume(options, db, json, earlier, error) : !read_over(options, db, json, error))
        return false;
    settings->baskets = sqlite3_stricmp(spec_of(options), "json") == 0;
    options->tokenizer = tokenizer_open(db, spec_of(options), error);
    return options->tokenizer && (!options->stopwords_json || read_stopwords(options, db, error));
}

sqlite3_stmt *train_options_describe(const TrainOptions *options, sqlite3 *db, Error *error) {
    const TrainSettings *settings = &options->settings;
    const Seed *seed = &options->job.seed;
    sqlite3_stmt *row = host_prepare(
        db, error,
        "SELECT json_object('dim', %d, 'window', %d, 'negative', %d, 'epochs', %d, "
        "'min_count', %d, 'sample', %.15g, 'learning_rate', %.15g, 'negative_power', %.15g, "
        "'max_vocab', nullif(%d, 0), 'stopwords', json(%Q), 'tied', json(%Q), 'tokenizer', %Q, "
        "'resumable', json(%Q), 'seed', iif(%d, %lld, NULL))",
        settings->dim, settings->window, settings->negative, settings->epochs, settings->min_count,
        settings->sample, settings->learning_rate, settings->negative_power, settings->max_vocab,
        options->stopwords_json, settings->tied ? "true" : "false", spec_of(options),
        settings->resumable ? "true" : "false", seed->given, (long long)seed->value);
    if (row && host_step(row, error)) return row;
    sqlite3_finalize(row);
    return NULL;
}

void train_options_free(TrainOptions *options) {
    sqlite3_free(options->tokenizer_spec);
    sqlite3_free(options->stopwords_json);
    tokenizer_close(options->tokenizer);
    dictionary_free(&options->stopwords);
}
