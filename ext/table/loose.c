#include "table/loose.h"

/* Until it is sealed, the first row serves as the centre, which cancels a shared offset. */
static bool open_tail(Table *table, const float *vector, ChunkEntry *tail, Error *error) {
    *tail = (ChunkEntry){0};
    Chunk *empty =
        directory_unused_id(table, false, &tail->id, error)
            ? chunk_encode((Matrix){vector, 0, table->declaration.dim}, &tail->id, vector, error)
            : NULL;
    bool ok = empty && chunks_store(table, tail->id, empty, error) &&
              directory_find(table, tail->id, tail, error);
    free(empty);
    return ok;
}

static bool seal(Table *table, ChunkEntry *tail, Error *error) {
    Buffer rowids = {0};
    Batch batch = {0};
    bool ok = chunk_list_rows(table, tail, &rowids, error) &&
              batch_load(table, &batch, BUFFER_ITEMS(int64_t, &rowids), tail->rows, error) &&
              batch_store(table, &batch, tail->id, NULL, error);
    *tail = (ChunkEntry){.id = tail->id, .sealed = tail->rows, .rows = tail->rows};
    batch_free(&batch);
    buffer_free(&rowids);
    return ok;
}

static bool is_open(const ChunkEntry *entry) {
    return entry->id > 0 && entry->sealed < LOOSE_ROWS / 2;
}

static bool find_tail(Table *table, const float *vector, ChunkEntry *tail, Error *error) {
    return (directory_find_last(table, tail, error) && is_open(tail)) ||
           open_tail(table, vector, tail, error);
}

bool loose_add(Table *table, int64_t rowid, const float *vector, Error *error) {
    ChunkEntry *tail = &table->tail;
    bool added = (is_open(tail) && chunks_add_row(table, tail, rowid, vector, error)) ||
                 (find_tail(table, vector, tail, error) &&
                  chunks_add_row(table, tail, rowid, vector, error));
    if (!added) return fail_damaged(error, "no room for the code of rowid", rowid);
    return tail->sealed + tail->changes < LOOSE_ROWS || seal(table, tail, error);
}

bool loose_store(Table *table, const Buffer *rowids, Progress *progress, Error *error) {
    size_t count = BUFFER_COUNT(int64_t, rowids);
    Batch batch = {0};
    Buffer moves = {0};
    for (size_t first = 0; first < count; first += LOOSE_ROWS) {
        int64_t id;
        if (!batch_load(table, &batch, BUFFER_ITEMS(int64_t, rowids) + first,
                        MIN(count - first, LOOSE_ROWS), error) ||
            !directory_unused_id(table, false, &id, error) ||
            !batch_store(table, &batch, id, &moves, error) ||
            !progress_advance(progress, (double)first / (double)count, error))
            break;
    }
    batch_free(&batch);
    return moves_apply(table, &moves, error);
}
