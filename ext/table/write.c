#include "table/write.h"

#include "search/space.h"
#include "table/columns.h"
#include "table/commands.h"
#include "table/loose.h"
#include "table/state.h"
#include "table/upkeep.h"
#include "table/vectors.h"

static bool remove_vector(Table *table, int64_t rowid, Error *error) {
    int64_t home;
    ChunkEntry entry;
    if (home_find(table, rowid, &home, error)) {
        if (!directory_find(table, home, &entry, error))
            return fail_damaged(error, "no chunk holds the code of rowid", rowid);
        if (chunks_remove_row(table, &entry, rowid, error)) upkeep_notice(table, &entry);
    }
    return vectors_delete(table, rowid, error);
}

/* The vector is overwritten. */
static bool add_vector(Table *table, int64_t rowid, float *vector, Error *error) {
    if (!vectors_insert(table, rowid, vector, error)) return false;
    if (!space_embed(table->declaration.metric, vector, vector, table->declaration.dim))
        return true;
    if (!loose_add(table, rowid, vector, error)) return false;
    upkeep_notice(table, &table->tail);
    return true;
}

static bool copy_vector(const Table *table, const float *vector, Buffer *copy, Error *error) {
    return vector
               ? buffer_append(copy, vector, (size_t)table->declaration.dim * sizeof *vector, error)
               : !failed(error);
}

/* Leaves the buffer empty for NULL. */
static bool read_new_vector(Table *table, sqlite3_value *value, Buffer *out, Error *error) {
    const Declaration *declaration = &table->declaration;
    const Column *column = &declaration->columns[declaration->vector];
    if (value_is_null(value))
        return !column->not_null ||
               fail_with_code(error, SQLITE_CONSTRAINT_NOTNULL, "NOT NULL constraint failed: %s.%s",
                              table->name, column->name);
    Vector vector = {0};
    bool ok = vectors_accept(table, &vector, value, error) &&
              copy_vector(table, vectors_round(table, vector.values, error), out, error);
    vector_free(&vector);
    return ok;
}

/* The rowid can be set through its own name, or through the INTEGER PRIMARY KEY. */
static sqlite3_value *given_rowid(const Table *table, const RowChange *change) {
    if (table->declaration.rowid_alias == ROWID) return change->rowid;
    sqlite3_value *key = change->values[table->declaration.rowid_alias];
    bool untouched = change->exists
                         ? sqlite3_value_nochange(key) || is_rowid(key, change->old_rowid)
                         : value_is_null(key);
    return untouched ? change->rowid : key;
}

static bool move_vector(Table *table, const RowChange *change, int64_t rowid, bool kept,
                        Buffer *vector, Error *error) {
    if (kept && rowid == change->old_rowid) return true;
    if (kept) copy_vector(table, vectors_read(table, change->old_rowid, error), vector, error);
    if (change->exists && !remove_vector(table, change->old_rowid, error)) return false;
    return !vector->size || add_vector(table, rowid, BUFFER_ITEMS(float, vector), error);
}

/* False if nothing was written. */
static bool put_row(Table *table, RowChange change, int64_t *rowid, Error *error) {
    sqlite3_value *value = change.values[table->declaration.vector];
    bool kept = change.exists && sqlite3_value_nochange(value);
    Buffer vector = {0}, replaced = {0};
    change.rowid = given_rowid(table, &change);
    bool written = (kept || read_new_vector(table, value, &vector, error)) &&
                   columns_write(table, &change, rowid, &replaced, error);
    for (size_t i = 0; written && i < BUFFER_COUNT(int64_t, &replaced); i++)
        written = remove_vector(table, BUFFER_ITEMS(int64_t, &replaced)[i], error);
    written = written && move_vector(table, &change, *rowid, kept, &vector, error);
    buffer_free(&vector);
    buffer_free(&replaced);
    return written;
}

static bool delete_row(Table *table, int64_t rowid, Error *error) {
    return remove_vector(table, rowid, error) && columns_delete(table, rowid, error);
}

static bool refuse_hidden(sqlite3_value **hidden, Error *error) {
    for (int i = HIDDEN_K; i < HIDDEN_COUNT; i++)
        if (!value_is_null(hidden[i]))
            return fail(error, ERROR_INPUT, "distance, similarity, k and recall cannot be stored");
    return true;
}

/* Checks the format once in a transaction. */
static bool begin_writing(Table *table, Error *error) {
    State state;
    if (!table->identity && state_read(table, &state, error)) {
        table->identity = state.identity;
        table->recall = state.recall;
    }
    table->writes++;
    return !failed(error);
}

bool write_row(Table *table, int count, sqlite3_value **arguments, int64_t *rowid, Error *error) {
    bool exists = !value_is_null(arguments[0]);
    int64_t old_rowid = sqlite3_value_int64(arguments[0]);
    if (count == 1)
        return begin_writing(table, error) && delete_row(table, old_rowid, error) &&
               state_note_write(table, error);

    sqlite3_value **values = arguments + 2, **hidden = values + table->declaration.count;
    if (!exists && !value_is_null(hidden[HIDDEN_SELF]))
        return command_run(table, hidden[HIDDEN_SELF], error);
    RowChange change = {exists, sqlite3_vtab_on_conflict(table->db) == SQLITE_REPLACE, old_rowid,
                        arguments[1], values};
    if ((exists || refuse_hidden(hidden, error)) && begin_writing(table, error) &&
        put_row(table, change, rowid, error))
        state_note_write(table, error);
    return !failed(error);
}
