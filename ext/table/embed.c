/* These functions keep an open table as auxdata of its name. That ends with the statement, so it
 * cannot go stale between two, and its prepared statement never keeps a connection open. */
#include "table/embed.h"

#include "sqlite/tokenizer.h"
#include "sqlite/vector.h"
#include "table/model.h"
#include "table/scope.h"
#include "text/embedder.h"

#include <string.h>

/* The sums of the `count` columns of the tables without a model that the connection has embedded
 * with. A trigger opens its table anew for each row, and must not scan it each time. */
typedef struct {
    struct {
        int64_t stamp; /* of the table's state, which any write replaces */
        double total;
    } entries[8];
    size_t oldest;
} CountTotals;

typedef struct {
    sqlite3 *db;
    sqlite3_stmt *select; /* the vector and the count of a key */
    int dim;
    ElementType element;
    Vector vector;
    Tokenizer *tokenizer;
    PageReader pages;
    Embedder embedder;
    Progress progress;

    /* The last argument and its answer, since a constant argument comes again for every row. */
    int argument_type;
    Buffer argument;
    FloatArray answer;
} Reader;

/* Appends a vector to reader->answer, or nothing for NULL. */
typedef bool Answer(Reader *reader, sqlite3_value *argument, Error *error);

/* What the two functions do differently. */
typedef struct {
    const char *function;
    bool (*start)(Reader *reader, Table *table, const Call *call); /* may be NULL */
    Answer *answer;
} Reading;

static void reader_close(void *pointer) {
    Reader *reader = pointer;
    sqlite3_finalize(reader->select);
    vector_free(&reader->vector);
    tokenizer_close(reader->tokenizer);
    page_reader_close(&reader->pages);
    embedder_free(&reader->embedder);
    buffer_free(&reader->argument);
    array_free(&reader->answer);
    deallocate(reader);
}

static sqlite3_stmt *prepare_select(const Table *table, Error *error) {
    const Declaration *declaration = &table->declaration;
    return host_prepare(table->owner.db, error,
                        "SELECT t.\"%w\", %s FROM \"%w\".\"%w\" t WHERE t.\"%w\" = ?1",
                        declaration->columns[declaration->vectors[0].column].name,
                        count_column(declaration) < 0 ? "0" : "t.count", table->owner.schema,
                        table->owner.name, declaration_column(declaration, declaration->key)->name);
}

static Reader *reader_open(const Call *call, const Reading *reading) {
    Error *error = call->error;
    size_t length;
    const char *name = value_text(call->arguments[0], &length, error);
    Table *table = name ? scope_find_table(call_db(call), reading->function, name, error) : NULL;
    State state;
    Reader *reader =
        table && table_read_state(table, &state, error) ? allocate(1, sizeof *reader, error) : NULL;
    if (!reader) return NULL;
    reader->db = table->owner.db;
    reader->dim = index_dim(&table->indexes[0]);
    reader->element = table->indexes[0].vectors->element;
    reader->select = prepare_select(table, error);
    if (reader->select && (!reading->start || reading->start(reader, table, call))) return reader;
    reader_close(reader);
    return NULL;
}

/* Reads the row of the key that was just bound, with `code` as the result. */
static bool read_row(Reader *reader, int code, WordRow *word, Error *error) {
    sqlite3_stmt *row = reader->select;
    if (!host_ok(reader->db, code, error) || !host_step(row, error)) return !failed(error);
    sqlite3_value *vector = sqlite3_column_value(row, 0);
    if (value_is_null(vector)) return true;
    if (!vector_read_stored(&reader->vector, reader->element, reader->dim, vector, error))
        return false;
    *word = (WordRow){reader->vector.values, sqlite3_column_double(row, 1)};
    return check_same_dim(reader->dim, reader->vector.dim, error);
}

static bool look_up(Reader *reader, sqlite3_value *key, Error *error) {
    WordRow word = {0};
    return read_row(reader, sqlite3_bind_value(reader->select, 1, key), &word, error) &&
           (!word.vector || array_append(&reader->answer, word.vector, (size_t)reader->dim, error));
}

static bool fetch_word(void *source, Word key, WordRow *word, Error *error) {
    Reader *reader = source;
    sqlite3_reset(reader->select);
    int code = sqlite3_bind_text(reader->select, 1, key.text, (int)key.length, SQLITE_TRANSIENT);
    return read_row(reader, code, word, error);
}

static bool sum_counts(Table *table, double *total, Error *error) {
    sqlite3_stmt *sum =
        host_prepare(table->owner.db, error, "SELECT total(t.count) FROM \"%w\".\"%w\" t",
                     table->owner.schema, table->owner.name);
    if (host_step(sum, error)) *total = sqlite3_column_double(sum, 0);
    sqlite3_finalize(sum);
    return !failed(error);
}

static bool read_count_total(CountTotals *known, Table *table, double *total, Error *error) {
    if (table->rows.elsewhere) return sum_counts(table, total, error); /* no stamp follows them */
    State state;
    if (!table_read_state(table, &state, error)) return false;
    for (size_t i = 0; i < COUNT_OF(known->entries); i++) {
        *total = known->entries[i].total;
        if (known->entries[i].stamp == state.stamp) return true;
    }
    if (!sum_counts(table, total, error)) return false;
    size_t slot = known->oldest++ % COUNT_OF(known->entries);
    known->entries[slot].stamp = state.stamp;
    known->entries[slot].total = *total;
    return true;
}

/* In a table whose keys are rowids, the numbers in a text would pass for words. That is refused,
 * unless the table names a tokenizer to show that it is meant. */
static bool describe_plain_table(Table *table, EmbedSettings *settings, const Call *call) {
    const Declaration *declaration = &table->declaration;
    if (declaration->key == ROWID && !declaration->tokenizer)
        return fail(call->error, ERROR_INPUT,
                    "\"%.200s\" has no TEXT PRIMARY KEY to look words up in: name the table of "
                    "words or, if the tokens are rowids, create it with tokenizer=unicode",
                    table->owner.name);
    return count_column(declaration) < 0 ||
           read_count_total(call->state, table, &settings->total, call->error);
}

/* With subwords every token has a vector, so the tokenizer need try no other spellings. */
static bool start_embedding(Reader *reader, Table *table, const Call *call) {
    Error *error = call->error;
    ModelHeader model;
    bool ok = table_read_model(table, &model, error) &&
              (model.pages ? page_reader_open(&reader->pages, &table->shadows, error)
                           : describe_plain_table(table, &model.settings, call));
    const char *spec = model.tokenizer ? model.tokenizer : table->declaration.tokenizer;
    ok = ok && (reader->tokenizer = tokenizer_open(reader->db, spec, error));
    sqlite3_free(model.tokenizer);
    if (!ok) return false;
    WordIndex index = {model.pages, page_reader_read, &reader->pages};
    reader->embedder.cache.source =
        (WordSource){reader->dim, model.settings, index, fetch_word, reader};
    reader->embedder.progress = &reader->progress;
    reader->progress = host_progress(reader->db, "vec_embed", PROGRESS_OFF);
    if (!model.settings.subwords)
        tokenizer_set_lexicon(reader->tokenizer, (Lexicon){embedder_knows, &reader->embedder});
    return true;
}

static bool embed(Reader *reader, sqlite3_value *value, Error *error) {
    size_t length;
    const char *text = value_bytes(value, &length, error);
    TokenSink sink;
    return text && embedder_start(&reader->embedder, &sink, error) &&
           tokenizer_run(reader->tokenizer, text, length, sink, error) &&
           embedder_finish(&reader->embedder, &reader->answer, error);
}

static bool answer_once(Reader *reader, Answer *answer, sqlite3_value *value, Error *error) {
    int type = sqlite3_value_type(value);
    double real = type == SQLITE_FLOAT ? sqlite3_value_double(value) : 0; /* its text is rounded */
    size_t size = sizeof real;
    const void *bytes = type == SQLITE_FLOAT ? &real : value_bytes(value, &size, error);
    if (!bytes) return false;
    if (type == reader->argument_type && size == reader->argument.size &&
        memcmp(bytes, reader->argument.bytes, size) == 0)
        return true;
    reader->argument.size = reader->answer.count = 0;
    bool ok = buffer_append(&reader->argument, bytes, size, error) && answer(reader, value, error);
    sqlite3_reset(reader->select);
    reader->argument_type = ok ? type : SQLITE_NULL;
    return ok;
}

static bool call_reader(const Call *call, const Reading *reading) {
    Reader *kept = sqlite3_get_auxdata(call->context, 0);
    Reader *reader = kept ? kept : reader_open(call, reading);
    if (!reader) return false;
    bool ok = answer_once(reader, reading->answer, call->arguments[1], call->error);
    ElementType type = reading->answer == look_up ? reader->element : ELEMENT_FLOAT32;
    if (ok && reader->answer.count)
        result_vector_as(call->context, type, reader->answer.items, reader->dim);
    if (!kept) sqlite3_set_auxdata(call->context, 0, reader, reader_close);
    return ok;
}

/* vec_lookup(table, key) */
static bool vec_lookup(const Call *call) {
    return call_reader(call, &(Reading){"vec_lookup", NULL, look_up});
}

/* vec_embed(table, text) */
static bool vec_embed(const Call *call) {
    return call_reader(call, &(Reading){"vec_embed", start_embedding, embed});
}

/* Their results change with the table, so they are not deterministic, and no index may hold them.
 */
const Function EMBED_FUNCTIONS[] = {
    {"vec_lookup", 2, 2, SQLITE_INNOCUOUS, .scalar = vec_lookup},
    {"vec_embed", 2, 2, SQLITE_INNOCUOUS, .scalar = vec_embed, .state_size = sizeof(CountTotals)},
    {0},
};
