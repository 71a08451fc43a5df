#include "table/index/batch.h"

#include "codes/centring.h"
#include "codes/exposure.h"
#include "table/store/centres.h"

enum { BATCH_BYTES = 32 << 20, FEWEST_ROWS = 256, MOST_ROWS = 8192 };

size_t batch_capacity(const Index *index) {
    size_t rows = BATCH_BYTES / sizeof(float) / (size_t)index_dim(index);
    return MIN(MAX(rows, FEWEST_ROWS), MOST_ROWS);
}

bool batch_add(const Index *index, Batch *batch, int64_t rowid, const float *vector, Error *error) {
    int dim = index_dim(index);
    if (!source_check(index->vectors, rowid, vector, error) ||
        !array_reserve(&batch->floats, (size_t)dim, error))
        return false;
    float *row = batch->floats.items + batch->floats.count;
    if (!to_code_space(index->metric, row, vector, dim)) return true;
    batch->floats.count += (size_t)dim;
    return array_push(&batch->rowids, rowid, error);
}

bool batch_load(Index *index, Batch *batch, const int64_t *rowids, size_t count, Error *error) {
    batch_clear(batch);
    array_reserve(&batch->floats, count * (size_t)index_dim(index), error);
    for (size_t i = 0; i < count && !failed(error); i++) {
        const float *vector = source_read(index->vectors, rowids[i], error);
        if (vector) batch_add(index, batch, rowids[i], vector, error);
        if (batch->rowids.count <= i)
            fail_damaged(error, "a code but no vector for rowid", rowids[i]);
    }
    return !failed(error);
}

/* Erasing a row renews only the centroid of its own chunk, so a centroid that says much about one
 * row must not be shared. A centroid that has been shared already has passed this test. */
static bool may_share_centroid(Index *index, const ChunkEntry *entry, const float *centroid,
                               const float *mean, Error *error) {
    size_t size = (size_t)index_dim(index) * sizeof *centroid;
    ChunkEntry earlier;
    float *before = allocate(1, size + sizeof *before, error);
    bool shared = before && entry->id > 1 &&
                  chunks_find(&index->shadows, entry->id - 1, &earlier, error) &&
                  centres_read(&index->shadows, earlier.id, index_dim(index), before, error) &&
                  !memcmp(before, centroid, size);
    deallocate(before);
    Chunk *chunk = shared ? NULL : index_load_chunk(index, entry, false, error);
    bool harmless = shared || (chunk && !exposure_if_shared(chunk, mean, error));
    deallocate(chunk);
    return harmless;
}

/* A flat chunk keeps the centroid of the one before while that serves as well, so that a scan need
 * not quantise the query again for each. There must be room for another centroid and its spread
 * after the mean. */
static bool inherit_centroid(Index *index, Matrix vectors, int64_t id, float *mean, Error *error) {
    enum { FEWEST_SHARED = 128 };
    float *previous = mean + vectors.dim;
    ChunkEntry entry;
    bool inherits = chunks_find(&index->shadows, id - 1, &entry, error) &&
                    entry.sealed >= FEWEST_SHARED && entry.sealed <= index_most_chunk_rows(index) &&
                    centres_read(&index->shadows, entry.id, index_dim(index), previous, error) &&
                    centroid_is_near(vectors, mean, previous) &&
                    may_share_centroid(index, &entry, previous, mean, error);
    if (inherits) memcpy(mean, previous, (size_t)vectors.dim * sizeof *mean);
    return inherits;
}

/* Chooses the centroid of a chunk: its rows' mean plus noise (see centroid_blur). A list gets less
 * noise, because routing needs its centroid near the mean. A flat chunk may instead reuse the
 * previous chunk's centroid, or take zero. */
static bool choose_centroid(Index *index, Matrix vectors, int64_t id, float *centroid,
                            Error *error) {
    enum { LIST_BLUR = 6, FLAT_BLUR = 24 };
    if (index_shape(index).bits) return true;
    if (vectors.count == 0 || !centroid_at_mean(vectors, centroid, error)) return !failed(error);
    if (id < 0) return centroid_blur(vectors, centroid, LIST_BLUR, error);
    bool dropped = centroid_drop_if_useless(vectors, centroid);
    if (!inherit_centroid(index, vectors, id, centroid, error) && !dropped)
        centroid_blur(vectors, centroid, FLAT_BLUR, error);
    return !failed(error);
}

bool batch_store(Index *index, const Batch *batch, int64_t id, Placements *placements,
                 Error *error) {
    Matrix vectors = batch_matrix(index, batch);
    float *centroid = allocate(2 * (size_t)vectors.dim + 1, sizeof *centroid, error);
    Chunk *chunk = centroid && choose_centroid(index, vectors, id, centroid, error)
                       ? chunk_encode(index->metric, vectors, batch->rowids.items, centroid, error)
                       : NULL;
    if (chunk) index_store_chunk(index, id, chunk, error);
    for (size_t i = 0; placements && i < vectors.count; i++)
        array_push(placements, ((Placement){batch->rowids.items[i], id}), error);
    deallocate(chunk);
    deallocate(centroid);
    return !failed(error);
}

void batch_clear(Batch *batch) {
    batch->rowids.count = batch->floats.count = 0;
}

void batch_free(Batch *batch) {
    array_free(&batch->rowids);
    array_free(&batch->floats);
}

/* Bits do not depend on a centroid, so their vectors need not be read. */
static bool seal_bits(Index *index, const ChunkEntry *entry, Error *error) {
    Chunk *chunk = index_load_chunk(index, entry, false, error);
    bool ok = chunk && index_store_chunk(index, entry->id, chunk, error);
    deallocate(chunk);
    return ok;
}

bool chunk_seal(Index *index, const ChunkEntry *entry, Error *error) {
    if (index_shape(index).bits) return seal_bits(index, entry, error);
    Rowids rowids = {0};
    Batch batch = {0};
    bool ok = index_list_rows(index, entry, &rowids, error) &&
              batch_load(index, &batch, rowids.items, entry->rows, error) &&
              batch_store(index, &batch, entry->id, NULL, error);
    batch_free(&batch);
    array_free(&rowids);
    return ok;
}
