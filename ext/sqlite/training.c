/* vec_train(text [, options [, model]]): it tokenizes rows as they come, and trains last. */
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

static bool gives_model(const Call *call) {
    return call->count > 2 && !value_is_null(call->arguments[2]);
}

static bool keep_model(Trainee *trainee, sqlite3_value *value, Error *error) {
    size_t size;
    const void *bytes = value_bytes(value, &size, error);
    return bytes && buffer_append(&trainee->earlier_bytes, bytes, size, error) &&
           model_read(&trainee->earlier, trainee->earlier_bytes.bytes, size, error);
}

static bool start(Trainee *trainee, const Call *call) {
    sqlite3 *db = call_db(call);
    trainee->started = true;
    trainee->reading = host_progress(db, "vec_train", PROGRESS_OFF);
    trainee->tally = tally_start(&HOST_TEMP_FILES, &trainee->reading);
    return (!gives_model(call) || keep_model(trainee, call->arguments[2], call->error)) &&
           train_options_read(&trainee->options, db, call->count > 1 ? call->arguments[1] : NULL,
                              earlier_model(trainee), call->error);
}

static bool add_row(const Call *call) {
    Trainee *trainee = call->state;
    if (!trainee->started && !start(trainee, call)) return false;
    if (gives_model(call) && !earlier_model(trainee))
        return fail(call->error, ERROR_INPUT, "the model to resume must come with the first row");
    if (value_is_null(call->arguments[0])) return true;
    trainee->has_text = true;
    size_t length;
    const char *text = value_bytes(call->arguments[0], &length, call->error);
    return text &&
           tokenizer_run_row(trainee->options.tokenizer, text, length, tally_sink(&trainee->tally),
                             call->error) &&
           tally_end_row(&trainee->tally, call->error);
}

static Training plan(Trainee *trainee, sqlite3 *db) {
    const JobOptions *job = &trainee->options.job;
    Training training = {
        .tally = &trainee->tally,
        .stopwords = &trainee->options.stopwords,
        .earlier = earlier_model(trainee),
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
    settings_fit(&trainee->options.settings, trainee->tally.tokens, trainee->earlier.tokens);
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
    {0},
};
