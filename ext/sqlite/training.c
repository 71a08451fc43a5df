/* vec_train(text [, options [, model]]) and vec_train_pairs(text, match [, options [, model]]).
 * They tokenize rows as they come, and train last. */
#include "sqlite/registry.h"
#include "sqlite/temp_files.h"
#include "sqlite/train_options.h"
#include "train/train.h"

/* Threads gain little below this many tokens, and one thread always repeats its result. */
enum { SMALL_CORPUS = 100000 };

typedef struct {
    bool started, has_text;
    TrainOptions options;
    Buffer earlier_bytes;
    Model earlier;
    Tally tally;
    Progress reading;
} Trainee;

static void release(void *state) {
    Trainee *trainee = state;
    train_options_free(&trainee->options);
    buffer_free(&trainee->earlier_bytes);
    tally_free(&trainee->tally);
}

static const Model *earlier_model(const Trainee *trainee) {
    return trainee->earlier_bytes.size ? &trainee->earlier : NULL;
}

/* An argument after the row's texts, or a null pointer if it was left out or is NULL. */
static sqlite3_value *optional(const Call *call, int index) {
    return index < call->count && !value_is_null(call->arguments[index]) ? call->arguments[index]
                                                                         : NULL;
}

static bool keep_model(Trainee *trainee, sqlite3_value *value, Error *error) {
    size_t size;
    const void *bytes = value_bytes(value, &size, error);
    return bytes && buffer_append(&trainee->earlier_bytes, bytes, size, error) &&
           model_read(&trainee->earlier, trainee->earlier_bytes.bytes, size, error);
}

static bool start(Trainee *trainee, const Call *call, bool pairs) {
    sqlite3 *db = call_db(call);
    sqlite3_value *options = optional(call, 1 + pairs), *model = optional(call, 2 + pairs);
    if (trainee->started)
        return !model || earlier_model(trainee) ||
               fail(call->error, ERROR_INPUT, "the model to resume must come with the first row");
    trainee->started = true;
    trainee->reading = host_progress(db, "vec_train", PROGRESS_OFF);
    trainee->tally = tally_start(&HOST_TEMP_FILES, &trainee->reading);
    return (!model || keep_model(trainee, model, call->error)) &&
           train_options_read(&trainee->options, db, options,
                              (Occasion){earlier_model(trainee), pairs}, call->error);
}

static bool read_text(sqlite3_value *value, Word *text, Error *error) {
    return (text->text = value_bytes(value, &text->length, error));
}

static bool tokenize(Trainee *trainee, Word text, TokenSink sink, Error *error) {
    trainee->has_text = true;
    return tokenizer_run_row(trainee->options.tokenizer, text.text, text.length, sink, error);
}

static bool add_row(const Call *call) {
    Trainee *trainee = call->state;
    Error *error = call->error;
    if (!start(trainee, call, false)) return false;
    if (value_is_null(call->arguments[0])) return true;
    Word text;
    return read_text(call->arguments[0], &text, error) &&
           tokenize(trainee, text, tally_sink(&trainee->tally), error) &&
           tally_end_row(&trainee->tally, error);
}

static bool add_pair(const Call *call) {
    Trainee *trainee = call->state;
    Tally *tally = &trainee->tally;
    Error *error = call->error;
    if (!start(trainee, call, true)) return false;
    if (value_is_null(call->arguments[0]) || value_is_null(call->arguments[1])) return true;
    Word text, match;
    return read_text(call->arguments[0], &text, error) &&
           read_text(call->arguments[1], &match, error) &&
           tokenize(trainee, text, tally_side_sink(tally), error) &&
           tally_start_match(tally, match, error) &&
           tokenize(trainee, match, tally_side_sink(tally), error) && tally_end_row(tally, error);
}

static Training plan(Trainee *trainee, sqlite3 *db) {
    const JobOptions *job = &trainee->options.job;
    Training training = {
        .tally = &trainee->tally,
        .stopwords = &trainee->options.stopwords,
        .earlier = earlier_model(trainee),
        .is_imported = trainee->options.imported,
        .settings = trainee->options.settings,
        .seed = job->seed.value,
        .threads = 1,
        .size_limit = host_size_limit(db),
    };
    if (!job->seed.given && trainee->tally.tokens >= SMALL_CORPUS) {
        sqlite3_randomness(sizeof training.seed, &training.seed);
        training.threads = job->threads;
    }
    return training;
}

static bool return_model(const Call *call) {
    Trainee *trainee = call->state;
    sqlite3 *db = call_db(call);
    if (!trainee->has_text) return true;
    if (!tokenizer_check_rows(trainee->options.tokenizer, call->error) ||
        !tally_close(&trainee->tally, call->error))
        return false;
    settings_fit(&trainee->options.settings,
                 (CorpusSize){trainee->tally.tokens, trainee->tally.rows, trainee->earlier.tokens,
                              trainee->earlier.size});
    sqlite3_stmt *options = train_options_describe(&trainee->options, db, call->error);
    if (!options) return false;

    Progress progress = host_progress(db, "vec_train", trainee->options.job.progress);
    Training training = plan(trainee, db);
    training.progress = &progress;
    training.options.text =
        value_text(sqlite3_column_value(options, 0), &training.options.length, call->error);
    Buffer model = {0};
    bool ok = training.options.text && train(&training, &model, call->error);
    progress_finish(&progress);
    if (ok) result_take_blob(call->context, &model);
    buffer_free(&model);
    sqlite3_finalize(options);
    return ok;
}

const Function TRAINING_FUNCTIONS[] = {
    {"vec_train", 1, 3, DIRECT, .step = add_row, .result = return_model,
     .state_size = sizeof(Trainee), .release = release},
    {"vec_train_pairs", 2, 4, DIRECT, .step = add_pair, .result = return_model,
     .state_size = sizeof(Trainee), .release = release},
    {0},
};
