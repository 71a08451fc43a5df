/* Models as SQL values: vec_words(model) and vec_model_info(model) read one, and the aggregate
 * vec_model(key, vector [, count]) makes one. */
#include "sqlite/registry.h"
#include "sqlite/vector.h"
#include "train/imported.h"

#include <math.h>

static bool value_model(sqlite3_value *value, Model *model, Error *error) {
    size_t size;
    const void *bytes = value_bytes(value, &size, error);
    return bytes && model_read(model, bytes, size, error);
}

typedef struct {
    Model model;
    uint32_t read; /* rows so far */
    float *vector;
} WordRows;

static bool words_open(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error) {
    (void)db;
    WordRows *rows = state;
    if (!value_model(arguments[0], &rows->model, error)) return false;
    rows->vector = allocate((size_t)rows->model.dim, sizeof(float), error);
    return rows->vector != NULL;
}

static bool words_next(void *state, Error *error) {
    (void)error;
    WordRows *rows = state;
    return rows->read++ < rows->model.size;
}

static void words_column(void *state, sqlite3_context *context, int column) {
    const WordRows *rows = state;
    const Model *model = &rows->model;
    uint32_t id = rows->read - 1;
    Word word = model_word(model, id);
    if (column == 0) {
        sqlite3_result_text(context, word.text, (int)word.length, SQLITE_TRANSIENT);
    } else if (column == 1) {
        sqlite3_result_int64(context, (int64_t)model_count(model, id));
    } else {
        model_vector(model, id, rows->vector);
        result_vector(context, rows->vector, model->dim);
    }
}

static void words_close(void *state) {
    deallocate(((WordRows *)state)->vector);
}

const RowSource VEC_WORDS = {
    .name = "vec_words",
    .schema = "CREATE TABLE x(word TEXT, count INTEGER, embedding BLOB, vec_words HIDDEN)",
    .columns = 3,
    .least = 1,
    .most = 1,
    .state_size = sizeof(WordRows),
    .open = words_open,
    .next = words_next,
    .column = words_column,
    .close = words_close,
};

/* vec_model_info(model): the stored object of options, with further members. */
static bool vec_model_info(const Call *call) {
    Model model;
    if (!value_model(call->arguments[0], &model, call->error)) return false;
    sqlite3_str *json = sqlite3_str_new(NULL);
    sqlite3_str_appendf(json, "%.*s,\"tokens\":%llu,\"vocabulary\":%u,\"loss\":[",
                        MAX((int)model.options.length - 1, 0), model.options.text,
                        (unsigned long long)model.tokens, model.size);
    for (uint32_t epoch = 0; epoch < model.epochs; epoch++) {
        double loss = model_loss(&model, epoch);
        sqlite3_str_appendf(json, isfinite(loss) ? "%s%.5g" : "%snull", epoch ? "," : "", loss);
    }
    sqlite3_str_appendall(json, "]}");
    char *text = sqlite3_str_finish(json);
    if (!text) return fail_memory(call->error);
    sqlite3_result_text(call->context, text, -1, sqlite3_free);
    return true;
}

typedef struct {
    Imported imported;
    Vector vector;
} Collection;

static void release_collection(void *state) {
    Collection *collection = state;
    imported_free(&collection->imported);
    vector_free(&collection->vector);
}

static bool read_key(sqlite3_value *value, Word *key, Error *error) {
    if (value_is_null(value)) return fail(error, ERROR_INPUT, "a key cannot be NULL");
    return (key->text = value_text(value, &key->length, error)) &&
           (key->length || fail(error, ERROR_INPUT, "a key cannot be empty"));
}

/* The limit keeps any sum of counts within 64 bits. */
static bool read_count(const Call *call, int64_t *count) {
    const int64_t most = (int64_t)1 << 40;
    *count = 1;
    if (call->count < 3 || value_is_null(call->arguments[2])) return true;
    return value_integer(call->arguments[2], "count", count, call->error) &&
           ((*count >= 1 && *count <= most) ||
            fail(call->error, ERROR_INPUT, "count must be from 1 to 2^40, not %lld",
                 (long long)*count));
}

static bool collect_vector(const Call *call) {
    Collection *collection = call->state;
    Imported *imported = &collection->imported;
    Vector *vector = &collection->vector;
    Error *error = call->error;
    Word key;
    int64_t count;
    if (value_is_null(call->arguments[1])) return true;
    if (imported->vectors.count * sizeof(float) > host_size_limit(call_db(call)))
        return fail(error, ERROR_INPUT,
                    "the vectors take more than the %zu bytes that a blob may have",
                    host_size_limit(call_db(call)));
    return read_key(call->arguments[0], &key, error) && read_count(call, &count) &&
           vector_read(vector, call->arguments[1], error) &&
           (!imported->dim || check_same_dim(imported->dim, vector->dim, error)) &&
           imported_add(imported, key, (uint64_t)count, vector->values, vector->dim, error);
}

static bool return_collection(const Call *call) {
    const Imported *imported = &((Collection *)call->state)->imported;
    if (!imported->dim) return true;
    Buffer model = {0};
    bool ok = imported_write(imported, host_size_limit(call_db(call)), &model, call->error);
    if (ok) result_take_blob(call->context, &model);
    buffer_free(&model);
    return ok;
}

const Function MODEL_FUNCTIONS[] = {
    {"vec_model", 2, 3, PURE, .step = collect_vector, .result = return_collection,
     .state_size = sizeof(Collection), .release = release_collection},
    {"vec_model_info", 1, 1, PURE, .scalar = vec_model_info},
    {0},
};
