#include "table/directory.h"

#include "table/state.h"

enum { MOST_ROWS = 1 << 16 };
static const int64_t MOST_CHUNKS = INT64_C(1) << 40;

bool directory_define(Table *table, Defining how, Error *error) {
    return sql_define(table, how, "@chunks",
                      "token INTEGER, sealed INTEGER, rows INTEGER, changes INTEGER", error) &&
           sql_define(table, how, "@homes", "chunk INTEGER", error);
}

static bool step_entry(sqlite3_stmt *row, ChunkEntry *entry, Error *error) {
    if (!host_step(row, error)) return false;
    uint64_t sealed = (uint64_t)sqlite3_column_int64(row, 2);
    uint64_t rows = (uint64_t)sqlite3_column_int64(row, 3);
    uint64_t changes = (uint64_t)sqlite3_column_int64(row, 4);
    *entry = (ChunkEntry){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), sealed, rows,
                          changes};
    bool valid = entry->id != 0 && entry->id > -MOST_CHUNKS && entry->id < MOST_CHUNKS &&
                 sealed <= MOST_ROWS && changes <= 2 * (size_t)MOST_ROWS &&
                 rows <= sealed + changes && sealed <= rows + changes;
    return valid || fail_damaged(error, "impossible counts for chunk", entry->id);
}

static bool read_entry(sqlite3_stmt *row, ChunkEntry *entry, Error *error) {
    bool found = step_entry(row, entry, error);
    sqlite3_reset(row);
    return found;
}

#define SELECT_ENTRY "SELECT id, token, sealed, rows, changes FROM @chunks "

bool directory_read(Table *table, Buffer *entries, Error *error) {
    sqlite3_stmt *rows = sql_query(table, error, SELECT_ENTRY "ORDER BY id");
    for (ChunkEntry entry; step_entry(rows, &entry, error);)
        buffer_append(entries, &entry, sizeof entry, error);
    sqlite3_reset(rows);
    return !failed(error);
}

bool directory_find(Table *table, int64_t id, ChunkEntry *entry, Error *error) {
    return read_entry(sql_query(table, error, SELECT_ENTRY "WHERE id = ?", INTEGER(id)), entry,
                      error);
}

bool directory_find_last(Table *table, ChunkEntry *entry, Error *error) {
    return read_entry(sql_query(table, error, SELECT_ENTRY "ORDER BY id DESC"), entry, error);
}

bool directory_unused_id(Table *table, bool list, int64_t *id, Error *error) {
    ChunkEntry end = {0};
    if (list)
        read_entry(sql_query(table, error, SELECT_ENTRY "ORDER BY id ASC"), &end, error);
    else
        directory_find_last(table, &end, error);
    if (!failed(error)) *id = list ? MIN(end.id, 0) - 1 : MAX(end.id, 0) + 1;
    return !failed(error);
}

bool directory_put(Table *table, int64_t id, size_t rows, Error *error) {
    return sql_execute(table, error, "REPLACE INTO @chunks VALUES (?1, ?2, ?3, ?3, 0)", INTEGER(id),
                       INTEGER(fresh_token()), INTEGER(rows));
}

bool directory_remove(Table *table, int64_t id, Error *error) {
    return sql_execute(table, error, "DELETE FROM @chunks WHERE id = ?", INTEGER(id));
}

/* An authorizer can keep single columns out of an UPDATE. */
static bool verify_entry(Table *table, const ChunkEntry *entry, Error *error) {
    ChunkEntry stored;
    if (directory_find(table, entry->id, &stored, error) && stored.token == entry->token &&
        stored.rows == entry->rows && stored.changes == entry->changes)
        return true;
    return fail_ignored(error);
}

bool directory_advance(Table *table, ChunkEntry *entry, size_t rows, Error *error) {
    int64_t old_token = entry->token;
    *entry = (ChunkEntry){entry->id, fresh_token(), entry->sealed, rows, entry->changes + 1};
    return sql_execute(
               table, error,
               "UPDATE @chunks SET token = ?, rows = ?, changes = ? WHERE id = ? AND token = ?",
               INTEGER(entry->token), INTEGER(entry->rows), INTEGER(entry->changes),
               INTEGER(entry->id), INTEGER(old_token)) &&
           sqlite3_changes(table->db) > 0 &&
           (!table->atomic.verifying || verify_entry(table, entry, error));
}

bool home_find(Table *table, int64_t rowid, int64_t *id, Error *error) {
    return sql_integer(
        sql_query(table, error, "SELECT chunk FROM @homes WHERE id = ?", INTEGER(rowid)), id,
        error);
}

bool home_set(Table *table, int64_t rowid, int64_t id, Error *error) {
    return sql_execute(table, error, "REPLACE INTO @homes VALUES (?, ?)", INTEGER(rowid),
                       INTEGER(id));
}

bool home_remove(Table *table, int64_t rowid, Error *error) {
    return sql_execute(table, error, "DELETE FROM @homes WHERE id = ?", INTEGER(rowid));
}
