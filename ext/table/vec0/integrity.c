#include "table/vec0/integrity.h"

#include "codes/rowset.h"
#include "kernel/arithmetic.h"
#include "table/vec0/layout.h"

/* The format names %_rowids or %_chunks, with a %s for their prefix, and then perhaps another. */
static sqlite3_stmt *prepare(const Reader *reader, const char *format, Error *error) {
    const Owner *owner = &reader->table->owner;
    const char *prefix = layout_prefix(reader->retired);
    return host_prepare(owner->db, error, format, owner->schema, owner->name, prefix, owner->schema,
                        owner->name);
}

static void check_place(sqlite3_stmt *place, int64_t rowid, int64_t chunk, size_t offset,
                        Error *error) {
    int64_t agrees = 0;
    if (value_bind(place, 1, INTEGER(rowid), error) &&
        value_bind(place, 2, INTEGER(chunk), error) && value_bind(place, 3, INTEGER(offset), error))
        sql_integer(place, &agrees, error);
    if (!agrees) fail_damaged_row(rowid, "is in a slot that it does not know of", error);
}

/* Lists the rowids in the slots that are in use, each of which must be that row's own. */
static void list_slots(const Reader *reader, Rowids *rowids, Error *error) {
    sqlite3_stmt *chunks =
        prepare(reader, "SELECT chunk_id, validity, rowids FROM \"%w\".\"%w_%schunks\"", error);
    sqlite3_stmt *place = prepare(reader,
                                  "SELECT 1 FROM \"%w\".\"%w_%srowids\" "
                                  "WHERE rowid = ? AND chunk_id = ? AND chunk_offset = ?",
                                  error);
    Value used, ids;
    while (host_step(chunks, error) && sql_blob(chunks, 1, &used, error) &&
           sql_blob(chunks, 2, &ids, error)) {
        size_t slots = MIN((size_t)used.size * 8, ids.size / sizeof(int64_t));
        for (size_t at = 0; at < slots && !failed(error); at++) {
            if (!(((const uint8_t *)used.bytes)[at / 8] >> at % 8 & 1)) continue;
            int64_t rowid;
            memcpy(&rowid, (const uint8_t *)ids.bytes + at * sizeof rowid, sizeof rowid);
            check_place(place, rowid, sqlite3_column_int64(chunks, 0), at, error);
            array_push(rowids, rowid, error);
        }
    }
    sqlite3_finalize(chunks);
    sqlite3_finalize(place);
    rowids_sort(rowids);
}

static bool has_auxiliary(const Reader *reader) {
    for (int i = 0; i < reader->table->declaration.count; i++)
        if (reader->fields[i].kind == FIELD_AUXILIARY) return true;
    return false;
}

static void check_auxiliary(const Reader *reader, Error *error) {
    sqlite3_stmt *lacking =
        prepare(reader,
                "SELECT rowid FROM \"%w\".\"%w_%srowids\" "
                "WHERE rowid NOT IN (SELECT rowid FROM \"%w\".\"%w_auxiliary\")",
                error);
    int64_t rowid;
    if (sql_integer(lacking, &rowid, error))
        fail_damaged_row(rowid, "has lost its auxiliary values", error);
    sqlite3_finalize(lacking);
}

bool reader_check_slots(const Reader *reader, Error *error) {
    if (!reader_check_known(reader, error)) return false;
    Rowids in_slots = {0};
    list_slots(reader, &in_slots, error);
    sqlite3_stmt *rows = prepare(reader, "SELECT rowid FROM \"%w\".\"%w_%srowids\"", error);
    while (host_step(rows, error))
        if (!rowids_have(&in_slots, sqlite3_column_int64(rows, 0)))
            fail_damaged_row(sqlite3_column_int64(rows, 0), "has no slot", error);
    sqlite3_finalize(rows);
    array_free(&in_slots);
    if (has_auxiliary(reader)) check_auxiliary(reader, error);
    return !failed(error);
}

typedef struct {
    Reader *reader;
    const VectorSource *source;
    VectorVisitor *visit;
    void *context;
} Visit;

/* The row is named by its key, since a table with a text key does not show its rowids. */
static bool refuse_vector(const Visit *visit, int64_t rowid, Error *error) {
    const Table *table = visit->reader->table;
    const char *key = table->declaration.columns[0].name;
    sqlite3_stmt *row =
        host_prepare(table->owner.db, error, "SELECT quote(t.\"%w\") FROM %s t WHERE rowid = %lld",
                     key, visit->reader->rows, (long long)rowid);
    const char *value = host_step(row, error) ? (const char *)sqlite3_column_text(row, 0) : NULL;
    if (!value) fail_memory(error);
    fail(error, ERROR_INPUT,
         "\"%.60s\" has a NaN or an infinity where %.60s is %.100s: update or delete that row with "
         "sqlite-vec",
         visit->source->column, key, value ? value : "");
    sqlite3_finalize(row);
    return false;
}

static bool visit_checked(void *context, int64_t rowid, const float *vector, Error *error) {
    const Visit *visit = context;
    if (!vector) return fail_damaged_row(rowid, "has no slot", error);
    if (vector_find_nonfinite(vector, visit->source->dim) >= 0)
        return refuse_vector(visit, rowid, error);
    return !visit->visit || visit->visit(visit->context, rowid, vector, error);
}

bool reader_each_checked(Reader *reader, int number, VectorVisitor *visit, void *context,
                         Error *error) {
    ChunkedVectors *vectors = &reader->vectors[number];
    return chunked_each(vectors, visit_checked, &(Visit){reader, &vectors->source, visit, context},
                        error);
}

bool reader_check_integrity(Reader *reader, Error *error) {
    bool ok = reader_check_slots(reader, error);
    for (int i = 0; ok && i < reader->table->declaration.vector_count; i++)
        ok = reader_each_checked(reader, i, NULL, NULL, error);
    sqlite3_stmt *rows =
        host_prepare(reader->table->owner.db, error, "SELECT * FROM %s", reader->rows);
    while (host_step(rows, error)) continue;
    sqlite3_finalize(rows);
    return !failed(error);
}
