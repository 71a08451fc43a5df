#include "table/model.h"

#include "kernel/arithmetic.h"
#include "sqlite/train_options.h"
#include "table/atomic.h"
#include "table/transaction.h"
#include "text/index_words.h"

typedef struct {
    Model model;
    TrainOptions options;
    EmbedSettings settings;
    IndexPages pages;

    sqlite3_stmt *insert; /* of a rowid, a word and a count */
    int64_t last_rowid;   /* of the rows that were there before */
    FloatArray vector;
    Buffer stored;
} Load;

int count_column(const Declaration *declaration) {
    int column = declaration_find(declaration, "count");
    return declaration_is_vector(declaration, column) ? -1 : column;
}

bool table_read_model(Table *table, ModelHeader *header, Error *error) {
    State state;
    *header = (ModelHeader){0};
    return table_read_state(table, &state, error) &&
           (state.version == 1 || vecmodel_read_header(&table->shadows, header, error));
}

/* Preparing */

static bool check_fit(const Declaration *declaration, const Load *load, Error *error) {
    const VectorColumn *column = &declaration->vectors[0];
    if (declaration->vector_count > 1 ||
        (declaration->key == ROWID && declaration->rowid_alias == ROWID))
        return fail(error, ERROR_INPUT,
                    "a table for a model has a PRIMARY KEY and one vector column, as in "
                    "vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[])");
    if (column->dim && column->dim != load->model.dim)
        return fail(error, ERROR_INPUT,
                    "the model has %d dimensions, and the table %d: declare it as float[]",
                    load->model.dim, column->dim);
    return load->options.settings.task != TASK_RECOMMEND || column->metric == METRIC_DOT ||
           fail(error, ERROR_INPUT,
                "a table for the task recommend must be declared with metric=dot");
}

static bool make_pages(Load *load, Error *error) {
    const TrainSettings *trained = &load->options.settings;
    const Model *model = &load->model;
    WordList words = {0};
    load->settings =
        (EmbedSettings){trained->task, trained->subwords, trained->phrases, trained->window, 0};
    for (uint32_t id = 0; id < model->size && words_append(&words, model_word(model, id), error);
         id++) {
        words_entries(&words)[id].count = model_count(model, id);
        load->settings.total += (double)model_count(model, id);
    }
    ModelWords all = {&words, &load->options.stopwords.words, load->settings};
    bool ok = !failed(error) && index_words(&load->pages, &all, error);
    words_free(&words);
    return ok;
}

/* Writing */

static bool empty_table(Table *table, Load *load, Error *error) {
    Shadows *shadows = &table->shadows;
    Index *index = &table->indexes[0];
    sql_integer(
        sql_query(shadows, error, "SELECT max(rowid) FROM #rows WHERE rowid BETWEEN 1 AND 1 << 62"),
        &load->last_rowid, error);
    table->indexers[0].unerased.count = 0;
    index->vectors->dim = load->model.dim;
    return sql_execute(shadows, error, "DELETE FROM #rows") &&
           vectors_define(table_vectors(table, 0), DEFINE_AFRESH, error) &&
           index_define(index, DEFINE_AFRESH, error) &&
           (table->declaration.vectors[0].dim ||
            state_set_dim(&table->state, load->model.dim, error));
}

/* Under a text key, the new rows get new rowids. In a changeset, words that changed places would
 * clash with each other. */
static bool prepare_insert(Table *table, Load *load, Error *error) {
    const Declaration *declaration = &table->declaration;
    bool has_text_key = declaration->key != ROWID, has_count = count_column(declaration) >= 0;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sql_expand(&table->shadows, sql, "INSERT INTO #rows(rowid");
    if (has_text_key)
        sqlite3_str_appendf(sql, ", \"%w\"", declaration->columns[declaration->key].name);
    sqlite3_str_appendf(sql, "%s) VALUES (%s?2%s)", has_count ? ", count" : "",
                        has_text_key ? "?1, " : "", has_count ? ", ?3" : "");
    return (load->insert = sql_borrow_built(&table->shadows, sql, error));
}

/* As a broken constraint, this could be passed over by OR IGNORE, with half of the model in. */
static bool explain_refusal(Word word, Error *error) {
    int code = error->kind == ERROR_HOST ? error->host_code & 0xFF : 0;
    if (code != SQLITE_CONSTRAINT && code != SQLITE_MISMATCH) return false;
    Error cause = *error;
    error_clear(error);
    return fail(error, ERROR_INPUT, "cannot hold the model's word \"%.*s\": %.300s",
                utf8_quotable(word.text, word.length), word.text,
                code == SQLITE_MISMATCH ? "the key is an INTEGER, and should be TEXT"
                                        : cause.message);
}

static bool insert_row(const Load *load, uint32_t id, Error *error) {
    Word word = model_word(&load->model, id);
    const Value values[] = {INTEGER(load->last_rowid + id + 1), TEXT_OF(word.text, word.length),
                            INTEGER(model_count(&load->model, id))};
    for (int i = 0; i < sqlite3_bind_parameter_count(load->insert); i++)
        value_bind(load->insert, i + 1, values[i], error);
    return sql_finish(load->insert, error) || explain_refusal(word, error);
}

static bool insert_vector(Table *table, const Load *load, uint32_t id, Error *error) {
    StoredVectors *vectors = table_vectors(table, 0);
    float *vector = load->vector.items;
    int dim = load->model.dim;
    int64_t rowid = sqlite3_last_insert_rowid(table->owner.db);
    model_vector(&load->model, id, vector);
    return (vector_find_nonfinite(vector, dim) < 0 ||
            fail(error, ERROR_INPUT, "the model is damaged: a vector is not finite")) &&
           elements_check(vectors->source.element, vector, dim, error) &&
           elements_pack(vectors->source.element, load->stored.bytes, vector, dim, error) &&
           vectors_insert(vectors, rowid, load->stored.bytes, error);
}

static bool replace_rows(Table *table, void *context, Error *error) {
    Load *load = context;
    const char *tokenizer = load->options.imported ? NULL : train_options_tokenizer(&load->options);
    bool ok = transaction_check_format(table, error) && prepare_insert(table, load, error) &&
              empty_table(table, load, error);
    for (uint32_t id = 0; ok && id < load->model.size; id++)
        ok = insert_row(load, id, error) && insert_vector(table, load, id, error);
    sql_give_back(&table->shadows, load->insert);
    return ok && vecmodel_write(&table->shadows, &load->settings, tokenizer, &load->pages, error) &&
           transaction_rebuild(table, PROGRESS_OFF, error);
}

bool table_load_model(Table *table, sqlite3_value *value, Error *error) {
    Load load = {0};
    size_t size;
    const void *bytes = value_bytes(value, &size, error);
    bool ok = bytes && model_read(&load.model, bytes, size, error) &&
              train_options_of(&load.options, table->owner.db, &load.model, error) &&
              check_fit(&table->declaration, &load, error) && make_pages(&load, error) &&
              array_reserve(&load.vector, (size_t)load.model.dim, error) &&
              buffer_reserve(&load.stored, (size_t)load.model.dim * sizeof(float), error) &&
              atomic_run(table, STEP_UNFORESEEN, replace_rows, &load, error);
    table->transaction.format_checked = false; /* the next write reads the dimension again */
    train_options_free(&load.options);
    index_pages_free(&load.pages);
    array_free(&load.vector);
    buffer_free(&load.stored);
    return ok;
}

/* Elsewhere a row of NULLs is just a row that has no values yet. An INTEGER key and a vector alone
 * are also the usual table of documents, so there it takes a metric that suits `recommend`. */
static bool is_meant_for_model(Table *table, Error *error) {
    const Declaration *declaration = &table->declaration;
    bool has_text_key = declaration->key != ROWID, has_count = count_column(declaration) >= 0;
    if (!has_text_key && declaration->rowid_alias == ROWID) return false;
    ModelHeader header;
    table_read_model(table, &header, error);
    sqlite3_free(header.tokenizer);
    bool awaits_items =
        !index_dim(&table->indexes[0]) && declaration->vectors[0].metric == METRIC_DOT;
    return header.pages ||
           (declaration->count == 2 + has_count && (has_text_key || has_count || awaits_items));
}

/* Under a text key it stays the broken constraint that it also is, which OR IGNORE passes over. */
bool table_refuse_null_model(Table *table, int count, sqlite3_value **arguments, Error *error) {
    static const char CAUSE[] = "the model is NULL, as vec_train's is when there is no text";
    const Declaration *declaration = &table->declaration;
    for (int i = 0; i < count; i++)
        if (!value_is_null(arguments[i])) return true;
    if (!is_meant_for_model(table, error)) return !failed(error);
    if (declaration->key == ROWID) return fail(error, ERROR_INPUT, "%s", CAUSE);
    return fail_with_code(error, SQLITE_CONSTRAINT_NOTNULL,
                          "NOT NULL constraint failed: %s.%s; or %s", table->owner.name,
                          declaration->columns[declaration->key].name, CAUSE);
}
