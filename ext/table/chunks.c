#include "table/chunks.h"

#include "search/rowset.h"
#include "table/checked.h"
#include "table/state.h"

#include <string.h>

enum { ROUTER_ID = 0, CHANGES_PER_CHUNK = 1 << 20, MOST_ROWS = 1 << 16 };
static const int64_t MOST_CHUNKS = INT64_C(1) << 40;

static bool define(Table *table, bool mending, Error *error) {
    static const char *const TABLES[][2] = {
        {"@chunks", "token INTEGER, sealed INTEGER, rows INTEGER, changes INTEGER"},
        {"@centres", "centre BLOB"},
        {"@codes", "part BLOB"},
        {"@changes", "removed INTEGER, code BLOB"},
        {"@homes", "chunk INTEGER"},
    };
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        sqlite3_str_appendall(sql, mending ? "CREATE TABLE IF NOT EXISTS " : "CREATE TABLE ");
        sql_expand(table, sql, TABLES[i][0]);
        sqlite3_str_appendf(sql, "(id INTEGER PRIMARY KEY, %s);", TABLES[i][1]);
        if (!mending) continue;
        sqlite3_str_appendall(sql, "DELETE FROM ");
        sql_expand(table, sql, TABLES[i][0]);
        /* Without a WHERE it is quicker for many rows, but no interrupt can stop it. */
        sqlite3_str_appendall(sql, strstr(TABLES[i][1], "BLOB") ? " WHERE id = id;" : ";");
    }
    return sql_run_built(table, sql, error);
}

bool chunks_create(Table *table, Error *error) {
    return define(table, false, error);
}

bool chunks_reset(Table *table, Error *error) {
    return define(table, true, error);
}

/* The directory */

static bool step_entry(sqlite3_stmt *row, ChunkEntry *entry, Error *error) {
    if (!host_step(row, error)) return false;
    uint64_t sealed = (uint64_t)sqlite3_column_int64(row, 2);
    uint64_t rows = (uint64_t)sqlite3_column_int64(row, 3);
    uint64_t changes = (uint64_t)sqlite3_column_int64(row, 4);
    *entry = (ChunkEntry){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), sealed, rows,
                          changes};
    bool valid = entry->id != ROUTER_ID && entry->id > -MOST_CHUNKS && entry->id < MOST_CHUNKS &&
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

bool chunks_directory(Table *table, Buffer *entries, Error *error) {
    sqlite3_stmt *rows = sql_query(table, error, SELECT_ENTRY "ORDER BY id");
    for (ChunkEntry entry; step_entry(rows, &entry, error);)
        buffer_append(entries, &entry, sizeof entry, error);
    sqlite3_reset(rows);
    return !failed(error);
}

bool chunks_find(Table *table, int64_t id, ChunkEntry *entry, Error *error) {
    return read_entry(sql_query(table, error, SELECT_ENTRY "WHERE id = ?", INTEGER(id)), entry,
                      error);
}

bool chunks_find_last(Table *table, ChunkEntry *entry, Error *error) {
    return read_entry(sql_query(table, error, SELECT_ENTRY "ORDER BY id DESC"), entry, error);
}

bool chunks_unused_id(Table *table, bool list, int64_t *id, Error *error) {
    ChunkEntry end = {0};
    if (list)
        read_entry(sql_query(table, error, SELECT_ENTRY "ORDER BY id ASC"), &end, error);
    else
        chunks_find_last(table, &end, error);
    if (!failed(error)) *id = list ? MIN(end.id, 0) - 1 : MAX(end.id, 0) + 1;
    return !failed(error);
}

bool chunks_home(Table *table, int64_t rowid, int64_t *id, Error *error) {
    return sql_integer(
        sql_query(table, error, "SELECT chunk FROM @homes WHERE id = ?", INTEGER(rowid)), id,
        error);
}

bool chunks_set_home(Table *table, int64_t rowid, int64_t id, Error *error) {
    return sql_execute(table, error, "REPLACE INTO @homes VALUES (?, ?)", INTEGER(rowid),
                       INTEGER(id));
}

/* Reading */

static size_t centre_size(const Table *table) {
    return ((size_t)table->declaration.dim + 1) * sizeof(float);
}

static size_t record_size(int dim) {
    return chunk_first_part_size(dim, 1) + chunk_fine_part_size(dim, 1);
}

static bool read_blob(sqlite3_stmt *row, void *out, size_t size, int64_t key, Error *error) {
    if (host_step(row, error))
        checked_read(row, 0, out, size, key, error);
    else
        fail_damaged(error, "a chunk lacks the blob with key", key);
    sqlite3_reset(row);
    return !failed(error);
}

bool chunks_centre(Table *table, int64_t id, float *centre, Error *error) {
    return read_blob(
        sql_query(table, error, "SELECT centre FROM @centres WHERE id = ?", INTEGER(id)), centre,
        centre_size(table), id, error);
}

bool chunks_list_centres(Table *table, Buffer *ids, Buffer *centres, Buffer *spreads,
                         Error *error) {
    sqlite3_stmt *rows =
        sql_query(table, error, "SELECT id, centre FROM @centres WHERE id < 0 ORDER BY id");
    while (host_step(rows, error)) {
        int64_t id = sqlite3_column_int64(rows, 0);
        float *centre = buffer_extend(centres, centre_size(table), error);
        if (!centre || !checked_read(rows, 1, centre, centre_size(table), id, error)) break;
        centres->size -= sizeof(float);
        buffer_append(spreads, &centre[table->declaration.dim], sizeof(float), error);
        rowids_add(ids, id, error);
    }
    sqlite3_reset(rows);
    return !failed(error);
}

static bool read_part(Table *table, int64_t key, void *out, size_t size, Error *error) {
    return read_blob(sql_query(table, error, "SELECT part FROM @codes WHERE id = ?", INTEGER(key)),
                     out, size, key, error);
}

static Chunk *load_sealed(Table *table, const ChunkEntry *entry, bool with_fine, Error *error) {
    int dim = table->declaration.dim;
    size_t rows = entry->sealed;
    Chunk *chunk = chunk_new(dim, rows, with_fine, error);
    if (chunk && chunks_centre(table, entry->id, chunk->centre, error) &&
        read_part(table, 2 * entry->id, chunk->rowids, chunk_first_part_size(dim, rows), error) &&
        (!with_fine || read_part(table, 2 * entry->id + 1, chunk->codes.fine,
                                 chunk_fine_part_size(dim, rows), error)))
        return chunk;
    free(chunk);
    return NULL;
}

Router *chunks_load_router(Table *table, size_t lists, Error *error) {
    return load_sealed(table, &(ChunkEntry){.id = ROUTER_ID, .sealed = lists}, false, error);
}

/* A chunk being filled from its end, newest rows first, so that a tombstone is met before its row.
 */
typedef struct {
    Chunk *chunk;
    size_t unfilled;
    Buffer removed;
    bool overfull;
} Replay;

static void replay_rows(Replay *replay, const Chunk *from) {
    for (size_t end = from->rows; end > 0;) {
        size_t begin = end;
        while (begin > 0 && !rowids_have(&replay->removed, from->rowids[begin - 1])) begin--;
        replay->overfull |= end - begin > replay->unfilled;
        if (replay->overfull) return;
        replay->unfilled -= end - begin;
        chunk_copy_rows(replay->chunk, replay->unfilled, from, begin, end - begin);
        end = begin - (begin > 0);
    }
}

static void replay_changes(Table *table, const ChunkEntry *entry, Replay *replay, Error *error) {
    int dim = table->declaration.dim;
    Chunk *record = chunk_new(dim, 1, true, error);
    int64_t first = entry->id * CHANGES_PER_CHUNK, next = first + (int64_t)entry->changes;
    sqlite3_stmt *log = sql_query(table, error,
                                  "SELECT id, removed, code FROM @changes WHERE id >= ? AND id < ? "
                                  "ORDER BY id DESC",
                                  INTEGER(first), INTEGER(first + CHANGES_PER_CHUNK));
    while (record && host_step(log, error) && sqlite3_column_int64(log, 0) == --next) {
        if (sqlite3_column_type(log, 2) == SQLITE_NULL)
            rowids_add(&replay->removed, sqlite3_column_int64(log, 1), error);
        else if (checked_read(log, 2, record->rowids, record_size(dim), next, error))
            replay_rows(replay, record);
    }
    if (next != first) fail_damaged(error, "a gap in the changes of chunk", entry->id);
    sqlite3_reset(log);
    free(record);
}

Chunk *chunks_load(Table *table, const ChunkEntry *entry, bool with_fine, Error *error) {
    Chunk *sealed = load_sealed(table, entry, with_fine, error);
    if (!sealed || entry->changes == 0) return sealed;
    Replay replay = {chunk_new(sealed->dim, entry->rows, with_fine, error),
                     .unfilled = entry->rows};
    if (replay.chunk) {
        memcpy(replay.chunk->centre, sealed->centre, centre_size(table));
        replay_changes(table, entry, &replay, error);
        replay_rows(&replay, sealed);
        if (replay.overfull || replay.unfilled)
            fail_damaged(error, "a wrong number of rows in chunk", entry->id);
    }
    free(sealed);
    buffer_free(&replay.removed);
    if (!failed(error)) return replay.chunk;
    free(replay.chunk);
    return NULL;
}

/* Writing */

static bool write_blob(Table *table, const char *sql, int64_t key, const void *bytes, size_t size,
                       Error *error) {
    Buffer blob = {0};
    checked_make(&blob, bytes, size, key, error);
    sql_execute(table, error, sql, INTEGER(key), BLOB_OF(blob.bytes, blob.size));
    buffer_free(&blob);
    return !failed(error);
}

static bool clear_changes(Table *table, int64_t id, Error *error) {
    return sql_execute(table, error, "DELETE FROM @changes WHERE id >= ? AND id < ?",
                       INTEGER(id * CHANGES_PER_CHUNK), INTEGER((id + 1) * CHANGES_PER_CHUNK));
}

static const char WRITE_PART[] = "REPLACE INTO @codes VALUES (?, ?)";

static bool write_first_part(Table *table, int64_t id, const Chunk *chunk, Error *error) {
    return write_blob(table, "REPLACE INTO @centres VALUES (?, ?)", id, chunk->centre,
                      centre_size(table), error) &&
           write_blob(table, WRITE_PART, 2 * id, chunk->rowids,
                      chunk_first_part_size(chunk->dim, chunk->rows), error);
}

bool chunks_store(Table *table, int64_t id, const Chunk *chunk, Error *error) {
    return clear_changes(table, id, error) &&
           sql_execute(table, error, "REPLACE INTO @chunks VALUES (?1, ?2, ?3, ?3, 0)", INTEGER(id),
                       INTEGER(fresh_token()), INTEGER(chunk->rows)) &&
           write_first_part(table, id, chunk, error) &&
           write_blob(table, WRITE_PART, 2 * id + 1, chunk->codes.fine,
                      chunk_fine_part_size(chunk->dim, chunk->rows), error);
}

bool chunks_store_router(Table *table, const Router *router, Error *error) {
    return write_first_part(table, ROUTER_ID, router, error);
}

bool chunks_drop(Table *table, int64_t id, Error *error) {
    return clear_changes(table, id, error) &&
           sql_execute(table, error, "DELETE FROM @chunks WHERE id = ?", INTEGER(id)) &&
           sql_execute(table, error, "DELETE FROM @centres WHERE id = ?", INTEGER(id)) &&
           sql_execute(table, error, "DELETE FROM @codes WHERE id BETWEEN 2 * ?1 AND 2 * ?1 + 1",
                       INTEGER(id));
}

/* False if the entry was out of date, or on failure. */
static bool advance_entry(Table *table, ChunkEntry *entry, size_t rows, Error *error) {
    int64_t old_token = entry->token;
    *entry = (ChunkEntry){entry->id, fresh_token(), entry->sealed, rows, entry->changes + 1};
    return sql_execute(
               table, error,
               "UPDATE @chunks SET token = ?, rows = ?, changes = ? WHERE id = ? AND token = ?",
               INTEGER(entry->token), INTEGER(entry->rows), INTEGER(entry->changes),
               INTEGER(entry->id), INTEGER(old_token)) &&
           sqlite3_changes(table->db) > 0;
}

static int64_t last_change(const ChunkEntry *entry) {
    return entry->id * CHANGES_PER_CHUNK + (int64_t)entry->changes - 1;
}

/* Rows tend to come one after another to the same chunk, so the table remembers one centre. */
static const float *remember_centre(Table *table, int64_t id, int64_t token, Error *error) {
    if (token && token == table->centre_token) return BUFFER_ITEMS(float, &table->centre);
    table->centre_token = 0;
    bool ok = buffer_reserve(&table->centre, centre_size(table), error) &&
              chunks_centre(table, id, BUFFER_ITEMS(float, &table->centre), error);
    return ok ? BUFFER_ITEMS(float, &table->centre) : NULL;
}

bool chunks_add_row(Table *table, ChunkEntry *entry, int64_t rowid, const float *vector,
                    Error *error) {
    int64_t token = entry->token;
    if (!advance_entry(table, entry, entry->rows + 1, error)) return false;
    const float *centre = remember_centre(table, entry->id, token, error);
    Matrix row = {vector, 1, table->declaration.dim};
    Chunk *record = centre ? chunk_encode(row, &rowid, centre, error) : NULL;
    bool ok = record &&
              write_blob(table, "REPLACE INTO @changes VALUES (?, NULL, ?)", last_change(entry),
                         record->rowids, record_size(row.dim), error) &&
              chunks_set_home(table, rowid, entry->id, error);
    if (ok) table->centre_token = entry->token;
    free(record);
    return ok;
}

bool chunks_remove_row(Table *table, ChunkEntry *entry, int64_t rowid, Error *error) {
    if (entry->rows == 0 || !advance_entry(table, entry, entry->rows - 1, error))
        return fail_damaged(error, "a row is missing from chunk", entry->id);
    return sql_execute(table, error, "REPLACE INTO @changes VALUES (?, ?, NULL)",
                       INTEGER(last_change(entry)), INTEGER(rowid)) &&
           sql_execute(table, error, "DELETE FROM @homes WHERE id = ?", INTEGER(rowid));
}
