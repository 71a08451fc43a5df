#include "table/store/chunks.h"

#include "table/store/stamp.h"

enum { MOST_ROWS = 1 << 16 };
static const int64_t MOST_CHUNKS = INT64_C(1) << 40;

bool chunks_define(Shadows *shadows, Defining how, Error *error) {
    return sql_define(shadows, how, "@chunks",
                      "token INTEGER, sealed INTEGER, rows INTEGER, changes INTEGER", error);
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

bool chunks_read(Shadows *shadows, ChunkEntries *entries, Error *error) {
    sqlite3_stmt *rows = sql_query(shadows, error, SELECT_ENTRY "ORDER BY id");
    for (ChunkEntry entry; step_entry(rows, &entry, error);) array_push(entries, entry, error);
    sqlite3_reset(rows);
    return !failed(error);
}

bool chunks_find(Shadows *shadows, int64_t id, ChunkEntry *entry, Error *error) {
    return read_entry(sql_query(shadows, error, SELECT_ENTRY "WHERE id = ?", INTEGER(id)), entry,
                      error);
}

bool chunks_find_last(Shadows *shadows, ChunkEntry *entry, Error *error) {
    return read_entry(sql_query(shadows, error, SELECT_ENTRY "ORDER BY id DESC"), entry, error);
}

bool chunks_unused_id(Shadows *shadows, bool list, int64_t *id, Error *error) {
    ChunkEntry end = {0};
    if (list)
        read_entry(sql_query(shadows, error, SELECT_ENTRY "ORDER BY id ASC"), &end, error);
    else
        chunks_find_last(shadows, &end, error);
    if (!failed(error)) *id = list ? MIN(end.id, 0) - 1 : MAX(end.id, 0) + 1;
    return !failed(error);
}

bool chunks_put(Shadows *shadows, int64_t id, size_t rows, Error *error) {
    return sql_execute(shadows, error, "REPLACE INTO @chunks VALUES (?1, ?2, ?3, ?3, 0)",
                       INTEGER(id), INTEGER(fresh_stamp()), INTEGER(rows));
}

bool chunks_remove(Shadows *shadows, int64_t id, Error *error) {
    return sql_execute(shadows, error, "DELETE FROM @chunks WHERE id = ?", INTEGER(id));
}

/* Reads an entry back after a write, because an authorizer can drop columns from an UPDATE. */
static bool verify_entry(Shadows *shadows, const ChunkEntry *entry, Error *error) {
    ChunkEntry stored;
    if (chunks_find(shadows, entry->id, &stored, error) && stored.stamp == entry->stamp &&
        stored.rows == entry->rows && stored.changes == entry->changes)
        return true;
    return fail_ignored(error);
}

bool chunks_advance(Shadows *shadows, ChunkEntry *entry, size_t rows, Error *error) {
    int64_t old_stamp = entry->stamp;
    *entry = (ChunkEntry){entry->id, fresh_stamp(), entry->sealed, rows, entry->changes + 1};
    return sql_execute(
               shadows, error,
               "UPDATE @chunks SET token = ?, rows = ?, changes = ? WHERE id = ? AND token = ?",
               INTEGER(entry->stamp), INTEGER(entry->rows), INTEGER(entry->changes),
               INTEGER(entry->id), INTEGER(old_stamp)) &&
           sqlite3_changes(shadows_db(shadows)) > 0 &&
           (!shadows->owner->verifying || verify_entry(shadows, entry, error));
}
