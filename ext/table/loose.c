#include "table/loose.h"

#include "table/atomic.h"

/* A low limit on the length of a value makes for smaller chunks. */
static size_t chunk_capacity(const Table *table) {
    return MIN(MAX(chunks_most_rows(table), 1), LOOSE_ROWS);
}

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
    bool ok = chunk_seal(table, tail, error);
    *tail = (ChunkEntry){.id = tail->id, .sealed = tail->rows, .rows = tail->rows};
    return ok;
}

/* The rows that it has now, and those that it has lost since it was stored. */
static size_t rows_taken(const ChunkEntry *entry) {
    return (entry->sealed + entry->changes + entry->rows) / 2;
}

static bool is_open(const ChunkEntry *entry, size_t capacity) {
    return entry->id > 0 && 2 * entry->sealed < capacity && rows_taken(entry) < capacity;
}

unsigned loose_foresee_steps(Table *table, Error *error) {
    if (atomic_is_proven(table, STEP_OPEN_TAIL | STEP_SEAL_TAIL)) return 0;
    size_t capacity = chunk_capacity(table);
    ChunkEntry *tail = &table->tail;
    bool open = directory_find_last(table, tail, error) && is_open(tail, capacity);
    bool fills = (open ? rows_taken(tail) : 0) + 1 == capacity;
    return (open ? 0 : STEP_OPEN_TAIL) | (fills ? STEP_SEAL_TAIL : 0);
}

static bool find_tail(Table *table, const float *vector, ChunkEntry *tail, Error *error) {
    return (directory_find_last(table, tail, error) && is_open(tail, chunk_capacity(table))) ||
           open_tail(table, vector, tail, error);
}

bool loose_add(Table *table, int64_t rowid, const float *vector, Error *error) {
    ChunkEntry *tail = &table->tail;
    size_t capacity = chunk_capacity(table);
    bool added = (is_open(tail, capacity) && chunks_add_row(table, tail, rowid, vector, error)) ||
                 (find_tail(table, vector, tail, error) &&
                  chunks_add_row(table, tail, rowid, vector, error));
    if (!added) return fail_damaged(error, "no room for the code of rowid", rowid);
    return rows_taken(tail) < capacity || seal(table, tail, error);
}

bool loose_store(Table *table, const Buffer *rowids, Progress *progress, Error *error) {
    size_t count = BUFFER_COUNT(int64_t, rowids), capacity = chunk_capacity(table);
    Batch batch = {0};
    Buffer moves = {0};
    for (size_t first = 0; first < count; first += capacity) {
        int64_t id;
        if (!batch_load(table, &batch, BUFFER_ITEMS(int64_t, rowids) + first,
                        MIN(count - first, capacity), error) ||
            !directory_unused_id(table, false, &id, error) ||
            !batch_store(table, &batch, id, &moves, error) ||
            !progress_advance(progress, (double)first / (double)count, error))
            break;
    }
    batch_free(&batch);
    return moves_apply(table, &moves, error);
}
