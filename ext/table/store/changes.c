#include "table/store/changes.h"

#include "codes/rowset.h"
#include "table/store/checked.h"

enum { CHANGES_PER_CHUNK = 1 << 20 };

bool changes_define(Shadows *shadows, Defining how, Error *error) {
    return sql_define(shadows, how, "@changes", "removed INTEGER, code BLOB", error);
}

static size_t record_size(ChunkShape shape) {
    return chunk_first_part_size(shape, 1) + chunk_fine_part_size(shape, 1);
}

static int64_t last_change(const ChunkEntry *entry) {
    return entry->id * CHANGES_PER_CHUNK + (int64_t)entry->changes - 1;
}

bool changes_overwrite(Shadows *shadows, int64_t id, const Chunk *row, Error *error) {
    return checked_write(shadows, "REPLACE INTO @changes VALUES (?, NULL, ?)", id, row->rowids,
                         record_size(chunk_shape(row)), error);
}

bool changes_log_addition(Shadows *shadows, const ChunkEntry *entry, const Chunk *row,
                          Error *error) {
    return changes_overwrite(shadows, last_change(entry), row, error);
}

bool changes_log_removal(Shadows *shadows, const ChunkEntry *entry, int64_t rowid, Error *error) {
    return sql_execute(shadows, error, "REPLACE INTO @changes VALUES (?, ?, NULL)",
                       INTEGER(last_change(entry)), INTEGER(rowid));
}

bool changes_clear(Shadows *shadows, int64_t id, Error *error) {
    return sql_execute(shadows, error, "DELETE FROM @changes WHERE id >= ? AND id < ?",
                       INTEGER(id * CHANGES_PER_CHUNK), INTEGER((id + 1) * CHANGES_PER_CHUNK));
}

/* Reading from the end meets each removal before the row that it removed. */
bool changes_each(Shadows *shadows, const ChunkEntry *entry, ChunkShape shape, Rowids *removed,
                  AdditionVisitor *visit, void *context, Error *error) {
    Chunk *record = chunk_new(shape, 1, true, error);
    int64_t first = entry->id * CHANGES_PER_CHUNK, next = first + (int64_t)entry->changes;
    sqlite3_stmt *log = sql_query(shadows, error,
                                  "SELECT id, removed, code FROM @changes WHERE id >= ? AND id < ? "
                                  "ORDER BY id DESC",
                                  INTEGER(first), INTEGER(first + CHANGES_PER_CHUNK));
    while (record && host_step(log, error) && sqlite3_column_int64(log, 0) == --next) {
        if (sqlite3_column_type(log, 2) == SQLITE_NULL)
            array_push(removed, sqlite3_column_int64(log, 1), error);
        else if (checked_read(log, 2, record->rowids, record_size(shape), next, error))
            visit(context, next, record, error);
    }
    if (next != first) fail_damaged(error, "a gap in the changes of chunk", entry->id);
    sqlite3_reset(log);
    deallocate(record);
    return !failed(error);
}

/* A chunk being filled from its end, newest rows first. */
typedef struct {
    Chunk *chunk;
    size_t unfilled;
    Rowids removed;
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

static void replay_addition(void *replay, int64_t id, Chunk *row, Error *error) {
    (void)id, (void)error;
    replay_rows(replay, row);
}

Chunk *changes_replay(Shadows *shadows, const ChunkEntry *entry, const Chunk *sealed,
                      Error *error) {
    Chunk *chunk = chunk_new(chunk_shape(sealed), entry->rows, sealed->codes.fine != NULL, error);
    if (!chunk) return NULL;
    chunk_copy_centroid(chunk, sealed);
    Replay replay = {chunk, .unfilled = entry->rows};
    changes_each(shadows, entry, chunk_shape(sealed), &replay.removed, replay_addition, &replay,
                 error);
    replay_rows(&replay, sealed);
    if (replay.overfull || replay.unfilled)
        fail_damaged(error, "a wrong number of rows in chunk", entry->id);
    array_free(&replay.removed);
    if (!failed(error)) return chunk;
    deallocate(chunk);
    return NULL;
}
