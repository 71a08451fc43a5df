#include "table/index/indexer.h"

#include "table/store/centres.h"
#include "table/store/changes.h"

void indexer_free(Indexer *indexer) {
    array_free(&indexer->centroid);
    batch_free(&indexer->tail_rows);
    array_free(&indexer->unerased);
}

/* Rows tend to come one after another to the same chunk, so its centroid is kept. */
static const float *find_centroid(Indexer *indexer, int64_t id, int64_t stamp, Error *error) {
    if (stamp && stamp == indexer->centroid_stamp) return indexer->centroid.items;
    int dim = index_dim(indexer->index);
    indexer->centroid_stamp = 0;
    bool ok = array_reserve(&indexer->centroid, (size_t)dim + 1, error) &&
              centres_read(&indexer->index->shadows, id, dim, indexer->centroid.items, error);
    return ok ? indexer->centroid.items : NULL;
}

bool indexer_add_code(Indexer *indexer, ChunkEntry *entry, int64_t rowid, const float *vector,
                      Error *error) {
    Shadows *shadows = &indexer->index->shadows;
    int64_t stamp = entry->stamp;
    if (!chunks_advance(shadows, entry, entry->rows + 1, error)) return false;
    const Index *index = indexer->index;
    const float *centroid =
        index_shape(index).bits ? NULL : find_centroid(indexer, entry->id, stamp, error);
    Matrix row = {vector, 1, index_dim(index)};
    Chunk *record =
        failed(error) ? NULL : chunk_encode(index->metric, row, &rowid, centroid, error);
    bool ok = record && changes_log_addition(shadows, entry, record, error) &&
              homes_set(shadows, rowid, entry->id, error);
    if (ok) indexer->centroid_stamp = entry->stamp;
    deallocate(record);
    return ok;
}

bool indexer_remove_code(Indexer *indexer, ChunkEntry *entry, int64_t rowid, Error *error) {
    Shadows *shadows = &indexer->index->shadows;
    if (entry->rows == 0 || !chunks_advance(shadows, entry, entry->rows - 1, error))
        return fail_damaged(error, "a row is missing from chunk", entry->id);
    return array_push(&indexer->unerased, entry->id, error) &&
           changes_log_removal(shadows, entry, rowid, error) && homes_remove(shadows, rowid, error);
}
