#include "table/chunks.h"

#include "search/rowset.h"
#include "table/changes.h"
#include "table/checked.h"

enum { ROUTER_ID = 0 };

bool chunks_define(Table *table, Defining how, Error *error) {
    return directory_define(table, how, error) &&
           sql_define(table, how, "@centres", "centre BLOB", error) &&
           sql_define(table, how, "@codes", "part BLOB", error) &&
           changes_define(table, how, error);
}

size_t chunks_most_rows(const Table *table) {
    enum { OVERHEAD = 32 }; /* for the checksum and the record's header */
    size_t room = MAX(host_size_limit(table->db), OVERHEAD) - OVERHEAD;
    return room / chunk_first_part_size(table->declaration.dim, 1);
}

/* Reading */

static size_t centre_size(const Table *table) {
    return ((size_t)table->declaration.dim + 1) * sizeof(float);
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

Chunk *chunks_load_sealed(Table *table, const ChunkEntry *entry, bool with_fine, Error *error) {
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

Chunk *chunks_load_router(Table *table, size_t lists, Error *error) {
    return chunks_load_sealed(table, &(ChunkEntry){.id = ROUTER_ID, .sealed = lists}, false, error);
}

Chunk *chunks_load(Table *table, const ChunkEntry *entry, bool with_fine, Error *error) {
    Chunk *sealed = chunks_load_sealed(table, entry, with_fine, error);
    if (!sealed || entry->changes == 0) return sealed;
    Chunk *changed = changes_replay(table, entry, sealed, error);
    free(sealed);
    return changed;
}

/* Writing */

static const char WRITE_PART[] = "REPLACE INTO @codes VALUES (?, ?)";

static bool write_centre(Table *table, int64_t id, const Chunk *chunk, Error *error) {
    return checked_write(table, "REPLACE INTO @centres VALUES (?, ?)", id, chunk->centre,
                         centre_size(table), error);
}

/* The router has no fine part. */
static bool write_parts(Table *table, const char *sql, int64_t id, const Chunk *chunk,
                        Error *error) {
    return checked_write(table, sql, 2 * id, chunk->rowids,
                         chunk_first_part_size(chunk->dim, chunk->rows), error) &&
           (id == ROUTER_ID || checked_write(table, sql, 2 * id + 1, chunk->codes.fine,
                                             chunk_fine_part_size(chunk->dim, chunk->rows), error));
}

bool chunks_store(Table *table, int64_t id, const Chunk *chunk, Error *error) {
    return changes_clear(table, id, error) && directory_put(table, id, chunk->rows, error) &&
           write_centre(table, id, chunk, error) &&
           write_parts(table, WRITE_PART, id, chunk, error);
}

/* An UPDATE to a blob of the same size writes only the pages that differ. */
bool chunks_store_codes(Table *table, int64_t id, const Chunk *sealed, Error *error) {
    return write_parts(table, "UPDATE @codes SET part = ?2 WHERE id = ?1", id, sealed, error);
}

bool chunks_store_router(Table *table, const Chunk *router, Error *error) {
    return write_centre(table, ROUTER_ID, router, error) &&
           write_parts(table, WRITE_PART, ROUTER_ID, router, error);
}

bool chunks_drop(Table *table, int64_t id, Error *error) {
    return changes_clear(table, id, error) && directory_remove(table, id, error) &&
           sql_execute(table, error, "DELETE FROM @centres WHERE id = ?", INTEGER(id)) &&
           sql_execute(table, error, "DELETE FROM @codes WHERE id BETWEEN 2 * ?1 AND 2 * ?1 + 1",
                       INTEGER(id));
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
    if (!directory_advance(table, entry, entry->rows + 1, error)) return false;
    const float *centre = remember_centre(table, entry->id, token, error);
    Matrix row = {vector, 1, table->declaration.dim};
    Chunk *record = centre ? chunk_encode(row, &rowid, centre, error) : NULL;
    bool ok = record && changes_log_addition(table, entry, record, error) &&
              home_set(table, rowid, entry->id, error);
    if (ok) table->centre_token = entry->token;
    free(record);
    return ok;
}

bool chunks_remove_row(Table *table, ChunkEntry *entry, int64_t rowid, Error *error) {
    if (entry->rows == 0 || !directory_advance(table, entry, entry->rows - 1, error))
        return fail_damaged(error, "a row is missing from chunk", entry->id);
    return rowids_add(&table->unerased, entry->id, error) &&
           changes_log_removal(table, entry, rowid, error) && home_remove(table, rowid, error);
}
