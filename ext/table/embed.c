/* All that these functions remember is auxdata of the table's name. It ends with the statement, so
 * it cannot go stale between two, and its prepared statement never keeps a connection open. */
#include "table/embed.h"

#include "sqlite/tokenizer.h"
#include "sqlite/vector.h"
#include "table/describe.h"
#include "train/sif.h"

#include <string.h>

typedef struct {
    sqlite3 *db;
    TableDescription table;
    sqlite3_stmt *select; /* the vector and the count of a key */
    Vector vector;
    Tokenizer *tokenizer;
    Embedder embedder;
    Progress progress;

    /* The last call, which a constant argument repeats for every row. */
    int argument_type;
    Buffer argument, answer;
} Reader;

/* Appends a vector to reader->answer, or nothing for NULL. */
typedef bool Answer(Reader *reader, sqlite3_value *argument, Error *error);

static void reader_close(void *pointer) {
    Reader *reader = pointer;
    table_description_free(&reader->table);
    sqlite3_finalize(reader->select);
    vector_free(&reader->vector);
    tokenizer_close(reader->tokenizer);
    embedder_free(&reader->embedder);
    buffer_free(&reader->argument);
    buffer_free(&reader->answer);
    free(reader);
}

static Reader *reader_open(sqlite3 *db, sqlite3_value *table_name, Error *error) {
    size_t length;
    const char *name = value_text(table_name, &length, error);
    Reader *reader = name ? allocate(1, sizeof *reader, error) : NULL;
    if (!reader) return NULL;
    reader->db = db;
    const TableDescription *table = &reader->table;
    if (table_describe(db, name, &reader->table, error))
        reader->select =
            host_prepare(db, error, "SELECT %s, %s FROM %s WHERE %s = ?1", table->vector,
                         table->count ? table->count : "0", table->from, table->key);
    if (reader->select) return reader;
    reader_close(reader);
    return NULL;
}

/* Reads the row of the key that was just bound, with `code` as the result. */
static bool read_row(Reader *reader, int code, Meaning *meaning, Error *error) {
    sqlite3_stmt *row = reader->select;
    if (!host_ok(reader->db, code, error) || !host_step(row, error)) return !failed(error);
    sqlite3_value *vector = sqlite3_column_value(row, 0);
    if (value_is_null(vector)) return true;
    if (!vector_read_unchecked(&reader->vector, vector, error)) return false;
    double count = sqlite3_column_double(row, 1), total = reader->table.count_total;
    *meaning = (Meaning){reader->vector.values, count > 0 && total > 0 ? MIN(count / total, 1) : 0};
    return check_same_dim(reader->table.dim, reader->vector.dim, error);
}

static bool look_up(Reader *reader, sqlite3_value *key, Error *error) {
    Meaning meaning = {0};
    return read_row(reader, sqlite3_bind_value(reader->select, 1, key), &meaning, error) &&
           (!meaning.vector || buffer_append(&reader->answer, meaning.vector,
                                             (size_t)reader->table.dim * sizeof(float), error));
}

static bool fetch_word(void *source, Word word, Meaning *meaning, Error *error) {
    Reader *reader = source;
    sqlite3_reset(reader->select);
    int code = sqlite3_bind_text(reader->select, 1, word.text, (int)word.length, SQLITE_TRANSIENT);
    return read_row(reader, code, meaning, error);
}

/* Rowids as words would make the numbers in a text into rows, unless a tokenizer says they are. */
static bool start_embedding(Reader *reader, Error *error) {
    const TableDescription *table = &reader->table;
    if (!table->has_text_key && !table->tokenizer)
        return fail(error, ERROR_INPUT,
                    "%.200s has no TEXT PRIMARY KEY to look words up in: name the table of words "
                    "or, if the tokens are rowids, create it with tokenizer=unicode",
                    table->from);
    reader->progress = host_progress(reader->db, "vec_embed", PROGRESS_OFF);
    reader->embedder = (Embedder){table->dim, fetch_word, reader, .progress = &reader->progress};
    return (reader->tokenizer = tokenizer_open(reader->db, table->tokenizer, error));
}

static bool embed(Reader *reader, sqlite3_value *value, Error *error) {
    if (!reader->tokenizer && !start_embedding(reader, error)) return false;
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
    reader->argument.size = reader->answer.size = 0;
    bool ok = buffer_append(&reader->argument, bytes, size, error) && answer(reader, value, error);
    sqlite3_reset(reader->select);
    reader->argument_type = ok ? type : SQLITE_NULL;
    return ok;
}

static bool call_reader(const Call *call, Answer *answer) {
    sqlite3 *db = call_db(call);
    Reader *kept = sqlite3_get_auxdata(call->context, 0);
    Reader *reader = kept ? kept : reader_open(db, call->arguments[0], call->error);
    if (!reader) return false;
    bool ok = answer_once(reader, answer, call->arguments[1], call->error);
    if (ok && reader->answer.size)
        result_vector(call->context, BUFFER_ITEMS(float, &reader->answer), reader->table.dim);
    if (!kept) sqlite3_set_auxdata(call->context, 0, reader, reader_close);
    return ok;
}

/* vec_lookup(table, key) */
static bool vec_lookup(const Call *call) {
    return call_reader(call, look_up);
}

/* vec_embed(table, text) */
static bool vec_embed(const Call *call) {
    return call_reader(call, embed);
}

/* They follow the table, so they are not deterministic: no index may hold their results. */
const Function EMBED_FUNCTIONS[] = {
    {"vec_lookup", 2, 2, SQLITE_INNOCUOUS, .scalar = vec_lookup},
    {"vec_embed", 2, 2, SQLITE_INNOCUOUS, .scalar = vec_embed},
    {0},
};
