#include "sqlite/train_options.h"

#include <limits.h>
#include <string.h>

enum { MAX_WINDOW = 1000, MAX_NEGATIVE = 1000, MAX_EPOCHS = 100000 };

#define SETTING(name) offsetof(TrainOptions, settings.name)

static const char *const TASKS[] = {"words", "search", "recommend", NULL};

/* The first is only ever read from a model. */
static const Option STORED_OPTIONS[] = {
    {"imported", OPTION_BOOL, .offset = offsetof(TrainOptions, imported)},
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
    {"task", OPTION_CHOICE, SETTING(task), .choices = TASKS},
    {"subwords", OPTION_SWITCH, .offset = offsetof(TrainOptions, subwords)},
    {"phrases", OPTION_BOOL, .offset = SETTING(phrases)},
    {"temperature", OPTION_REAL, SETTING(temperature), .least = 0.01, .most = 10},
    JOB_OPTIONS(offsetof(TrainOptions, job)),
    {0},
};

static const Option *const OPTIONS = STORED_OPTIONS + 1;

static const TrainSettings DEFAULTS = {
    .dim = BY_SIZE, .window = BY_SIZE, .negative = BY_SIZE, .negative_power = NEGATIVE_POWER};

const char *train_options_tokenizer(const TrainOptions *options) {
    if (options->tokenizer_spec) return options->tokenizer_spec;
    return options->settings.task == TASK_RECOMMEND ? "json" : DEFAULT_TOKENIZER;
}

static bool read_stored(TrainOptions *options, sqlite3 *db, const Model *model, Error *error) {
    return options_parse(db, model->options.text, model->options.length, STORED_OPTIONS, options,
                         error);
}

/* What suited one run or its text says nothing about the next, and is not inherited. */
static bool read_over(TrainOptions *options, sqlite3 *db, sqlite3_value *json, Error *error) {
    TrainSettings *settings = &options->settings;
    settings->learning_rate = settings->sample = settings->epochs = settings->min_count = BY_SIZE;
    settings->temperature = BY_SIZE;
    settings->max_vocab = 0;
    options->job = job_defaults();
    return options_read(db, json, OPTIONS, options, error);
}

static bool check_unchanged(bool same, const char *name, Error *error) {
    return same || fail(error, ERROR_INPUT, "%s cannot change when a model is resumed", name);
}

/* Imported vectors have no task or tokenizer yet. */
static bool check_resumed(const TrainOptions *options, const TrainSettings *before,
                          const char *tokenizer, Error *error) {
    const TrainSettings *settings = &options->settings;
    if (options->imported) return true;
    if (!check_unchanged(settings->task == before->task, "task", error))
        return advise(error, "; to start from its vectors, make a model of them with vec_model");
    return check_unchanged(settings->tied == before->tied, "tied", error) &&
           check_unchanged(settings->phrases || !before->phrases, "phrases", error) &&
           check_unchanged(sqlite3_stricmp(train_options_tokenizer(options), tokenizer) == 0,
                           "tokenizer", error);
}

static bool resume(TrainOptions *options, sqlite3 *db, sqlite3_value *json, const Model *earlier,
                   Error *error) {
    TrainSettings *settings = &options->settings;
    settings->task = TASK_WORDS; /* which a model of format 1 does not name */
    if (!read_stored(options, db, earlier, error)) return false;
    if (!settings->resumable && !options->imported)
        return fail(error, ERROR_INPUT,
                    "this model cannot be resumed: train it with {\"resumable\": true}");
    TrainSettings before = *settings;
    if (settings->pairs) settings->task = TASK_SEARCH;
    char *tokenizer = sqlite3_mprintf("%s", train_options_tokenizer(options));
    bool ok = (tokenizer || fail_memory(error)) && read_over(options, db, json, error) &&
              check_unchanged(settings->dim == earlier->dim, "dim", error) &&
              check_resumed(options, &before, tokenizer, error);
    sqlite3_free(tokenizer);
    return ok;
}

static bool refuse(bool given, const char *name, Task task, Error *error) {
    return !given ||
           fail(error, ERROR_INPUT, "%s does not apply to the task %s", name, TASKS[task]);
}

static bool check_task(const TrainSettings *settings, Error *error) {
    Task task = settings->task;
    if (settings->pairs && task != TASK_SEARCH)
        return fail(error, ERROR_INPUT, "pairs train the task search, not %s", TASKS[task]);
    if (!refuse(task != TASK_SEARCH && settings->temperature != BY_SIZE, "temperature", task,
                error))
        return false;
    if (task == TASK_WORDS)
        return !(settings->tied && settings->subwords) ||
               fail(error, ERROR_INPUT, "tied and subwords cannot be used together");
    bool items = task == TASK_RECOMMEND;
    if (items && settings->dim == 1)
        return fail(error, ERROR_INPUT, "dim must be at least 2, as one holds the popularity");
    return refuse(settings->negative != BY_SIZE, "negative", task, error) &&
           refuse(settings->negative_power != NEGATIVE_POWER, "negative_power", task, error) &&
           refuse(settings->sample != BY_SIZE, "sample", task, error) &&
           refuse(settings->tied, "tied", task, error) &&
           refuse(!items && settings->window != BY_SIZE, "window", task, error) &&
           refuse(items && settings->subwords, "subwords", task, error) &&
           refuse(items && settings->phrases, "phrases", task, error);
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

/* Works out what follows from the options that were given. */
static bool complete(TrainOptions *options, sqlite3 *db, Error *error) {
    TrainSettings *settings = &options->settings;
    const char *tokenizer = train_options_tokenizer(options);
    settings->baskets = sqlite3_stricmp(tokenizer, "json") == 0;
    settings->subwords = options->subwords.given
                             ? options->subwords.on
                             : settings->task == TASK_SEARCH && !settings->baskets;
    settings->resumable |= settings->task != TASK_WORDS; /* as those have no outputs to keep */
    options->tokenizer = tokenizer_open(db, tokenizer, error);
    return options->tokenizer && (!options->stopwords_json || read_stopwords(options, db, error));
}

bool train_options_read(TrainOptions *options, sqlite3 *db, sqlite3_value *json, Occasion occasion,
                        Error *error) {
    TrainSettings *settings = &options->settings;
    *settings = DEFAULTS;
    settings->pairs = occasion.pairs;
    settings->task = occasion.pairs ? TASK_SEARCH : TASK_WORDS;
    return (occasion.earlier ? resume(options, db, json, occasion.earlier, error)
                             : read_over(options, db, json, error)) &&
           complete(options, db, error) && check_task(settings, error);
}

bool train_options_of(TrainOptions *options, sqlite3 *db, const Model *model, Error *error) {
    options->settings = DEFAULTS;
    return read_stored(options, db, model, error) && complete(options, db, error);
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

/* Paths for json_remove, of the options that a task does not have. */
static const char *unused_by(Task task) {
#define SKIPGRAM_PATHS ", '$.negative', '$.sample', '$.negative_power', '$.tied'"
    switch (task) {
    case TASK_WORDS: return ", '$.temperature'";
    case TASK_SEARCH: return SKIPGRAM_PATHS ", '$.window'";
    case TASK_RECOMMEND: return SKIPGRAM_PATHS ", '$.subwords', '$.phrases', '$.temperature'";
    }
    return "";
}

sqlite3_stmt *train_options_describe(const TrainOptions *options, sqlite3 *db, Error *error) {
    const TrainSettings *settings = &options->settings;
    const Seed *seed = &options->job.seed;
    sqlite3_stmt *row = host_prepare(
        db, error,
        "SELECT json_remove(json_object('task', %Q, 'dim', %d, 'window', %d, 'negative', %d, "
        "'epochs', %d, 'min_count', %d, 'sample', %.15g, 'learning_rate', %.15g, "
        "'negative_power', %.15g, 'max_vocab', nullif(%d, 0), 'stopwords', json(%Q), "
        "'tied', json(%Q), 'tokenizer', %Q, 'subwords', json(%Q), 'phrases', json(%Q), "
        "'temperature', %.15g, 'resumable', json(%Q), 'seed', iif(%d, %lld, NULL))%s)",
        TASKS[settings->task], settings->dim, settings->window, settings->negative,
        settings->epochs, settings->min_count, settings->sample, settings->learning_rate,
        settings->negative_power, settings->max_vocab, options->stopwords_json,
        truth(settings->tied), train_options_tokenizer(options), truth(settings->subwords),
        truth(settings->phrases), settings->temperature, truth(settings->resumable), seed->given,
        (long long)seed->value, unused_by(settings->task));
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
