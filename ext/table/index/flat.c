#include "table/index/flat.h"

#include "table/index/batch.h"

/* A low limit on the length of a value makes for smaller chunks. */
static size_t chunk_capacity(const Index *index) {
    return MIN(MAX(index_most_chunk_rows(index), 1), FLAT_ROWS);
}

/* Stores a new, empty tail. Its first vector serves as the centroid until it is sealed, which keeps
 * residuals small when all vectors share an offset. */
static bool open_tail(Index *index, const float *vector, ChunkEntry *tail, Error *error) {
    *tail = (ChunkEntry){0};
    Chunk *empty = chunks_unused_id(&index->shadows, false, &tail->id, error)
                       ? chunk_encode(index->metric, (Matrix){vector, 0, index_dim(index)}, NULL,
                                      vector, error)
                       : NULL;
    bool ok = empty && index_store_chunk(index, tail->id, empty, error) &&
              chunks_find(&index->shadows, tail->id, tail, error);
    deallocate(empty);
    return ok;
}

/* Keeps a row that has been added to the tail, which had the stamp `before`, if it has the others.
 * Long vectors would take much memory, and reading them back is a small part of their cost. */
static bool remember_row(Indexer *indexer, int64_t before, int64_t rowid, const float *vector,
                         Error *error) {
    enum { LONGEST_KEPT = 1024 };
    Batch *rows = &indexer->tail_rows;
    const ChunkEntry *tail = &indexer->tail;
    size_t dim = (size_t)index_dim(indexer->index);
    if (tail->rows == 1) batch_clear(rows);
    if (dim > LONGEST_KEPT || (tail->rows > 1 && before != indexer->tail_rows_stamp)) return true;
    indexer->tail_rows_stamp = 0;
    if (!array_append(&rows->floats, vector, dim, error) ||
        !array_push(&rows->rowids, rowid, error))
        return false;
    indexer->tail_rows_stamp = tail->stamp;
    return true;
}

static bool add_to_tail(Indexer *indexer, int64_t rowid, const float *vector, Error *error) {
    int64_t before = indexer->tail.stamp;
    return indexer_add_code(indexer, &indexer->tail, rowid, vector, error) &&
           remember_row(indexer, before, rowid, vector, error);
}

/* A step that is being proven must run every statement that it may ever need: see table/atomic.h.
 */
static bool seal(Indexer *indexer, Error *error) {
    ChunkEntry *tail = &indexer->tail;
    bool ok = indexer->tail_rows_stamp == tail->stamp && !indexer->index->shadows.owner->verifying
                  ? batch_store(indexer->index, &indexer->tail_rows, tail->id, NULL, error)
                  : chunk_seal(indexer->index, tail, error);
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

TailForecast flat_foresee(Indexer *indexer, Error *error) {
    Index *index = indexer->index;
    size_t capacity = chunk_capacity(index);
    ChunkEntry *tail = &indexer->tail;
    bool open = chunks_find_last(&index->shadows, tail, error) && is_open(tail, capacity);
    return (TailForecast){!open, (open ? rows_taken(tail) : 0) + 1 == capacity};
}

static bool find_tail(Index *index, const float *vector, ChunkEntry *tail, Error *error) {
    return (chunks_find_last(&index->shadows, tail, error) &&
            is_open(tail, chunk_capacity(index))) ||
           open_tail(index, vector, tail, error);
}

bool flat_add(Indexer *indexer, int64_t rowid, const float *vector, Error *error) {
    Index *index = indexer->index;
    ChunkEntry *tail = &indexer->tail;
    size_t capacity = chunk_capacity(index);
    bool added =
        (is_open(tail, capacity) && add_to_tail(indexer, rowid, vector, error)) ||
        (find_tail(index, vector, tail, error) && add_to_tail(indexer, rowid, vector, error));
    if (!added) return fail_damaged(error, "no room for the code of rowid", rowid);
    return rows_taken(tail) < capacity || seal(indexer, error);
}

bool flat_store(Index *index, const Rowids *rowids, Progress *progress, Error *error) {
    size_t count = rowids->count, capacity = chunk_capacity(index);
    Batch batch = {0};
    Placements placements = {0};
    for (size_t first = 0; first < count; first += capacity) {
        int64_t id;
        if (!batch_load(index, &batch, rowids->items + first, MIN(count - first, capacity),
                        error) ||
            !chunks_unused_id(&index->shadows, false, &id, error) ||
            !batch_store(index, &batch, id, &placements, error) ||
            !progress_advance(progress, (double)first / (double)count, error))
            break;
    }
    batch_free(&batch);
    return homes_set_all(&index->shadows, &placements, error);
}
