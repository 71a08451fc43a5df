#include "table/batch.h"

#include "search/centring.h"
#include "search/exposure.h"
#include "search/rowset.h"
#include "search/space.h"
#include "table/vectors.h"

enum { BATCH_BYTES = 32 << 20, FEWEST_ROWS = 256, MOST_ROWS = 8192 };

size_t batch_capacity(const Table *table) {
    size_t rows = BATCH_BYTES / sizeof(float) / (size_t)table->declaration.dim;
    return MIN(MAX(rows, FEWEST_ROWS), MOST_ROWS);
}

bool batch_add(const Table *table, Batch *batch, int64_t rowid, const float *vector, Error *error) {
    int dim = table->declaration.dim;
    size_t size = (size_t)dim * sizeof *vector;
    if (!vectors_check(table, rowid, vector, error) || !buffer_reserve(&batch->floats, size, error))
        return false;
    float *row = BUFFER_ITEMS(float, &batch->floats) + batch_count(batch) * (size_t)dim;
    if (!space_embed(table->declaration.metric, row, vector, dim)) return true;
    batch->floats.size += size;
    return rowids_add(&batch->rowids, rowid, error);
}

bool batch_load(Table *table, Batch *batch, const int64_t *rowids, size_t count, Error *error) {
    batch_clear(batch);
    buffer_reserve(&batch->floats, count * (size_t)table->declaration.dim * sizeof(float), error);
    for (size_t i = 0; i < count && !failed(error); i++) {
        const float *vector = vectors_read(table, rowids[i], error);
        if (vector) batch_add(table, batch, rowids[i], vector, error);
        if (batch_count(batch) <= i)
            fail_damaged(error, "a code but no vector for rowid", rowids[i]);
    }
    return !failed(error);
}

/* Erasing renews only the centre of a removed row's own chunk, so one that says much about a row
 * must not spread. A centre that has been shared already has passed this test. */
static bool may_share_centre(Table *table, const ChunkEntry *entry, const float *centre,
                             const float *mean, Error *error) {
    size_t size = (size_t)table->declaration.dim * sizeof *centre;
    ChunkEntry earlier;
    float *before = allocate(1, size + sizeof *before, error);
    bool shared = before && entry->id > 1 &&
                  directory_find(table, entry->id - 1, &earlier, error) &&
                  chunks_centre(table, earlier.id, before, error) && !memcmp(before, centre, size);
    deallocate(before);
    Chunk *chunk = shared ? NULL : chunks_load(table, entry, false, error);
    bool harmless = shared || (chunk && !exposure_if_shared(chunk, mean, error));
    deallocate(chunk);
    return harmless;
}

/* Loose chunks keep to the centre of the one before while it serves as well, and a scan then need
 * not aim at each anew. There must be room for another centre and its spread after the mean. */
static bool inherit_centre(Table *table, Matrix vectors, int64_t id, float *mean, Error *error) {
    enum { FEWEST_SHARED = 128 };
    float *previous = mean + vectors.dim;
    ChunkEntry entry;
    bool inherits = directory_find(table, id - 1, &entry, error) && entry.sealed >= FEWEST_SHARED &&
                    entry.sealed <= chunks_most_rows(table) &&
                    chunks_centre(table, entry.id, previous, error) &&
                    centre_is_near(vectors, mean, previous) &&
                    may_share_centre(table, &entry, previous, mean, error);
    if (inherits) memcpy(mean, previous, (size_t)vectors.dim * sizeof *mean);
    return inherits;
}

/* A list is found by its centre, so that must stay near the mean. */
static bool choose_centre(Table *table, Matrix vectors, int64_t id, float *centre, Error *error) {
    enum { LIST_BLUR = 6, LOOSE_BLUR = 24 };
    if (vectors.count == 0 || !centre_at_mean(vectors, centre, error)) return !failed(error);
    if (id < 0) return centre_blur(vectors, centre, LIST_BLUR, error);
    bool dropped = centre_drop_if_useless(vectors, centre);
    if (!inherit_centre(table, vectors, id, centre, error) && !dropped)
        centre_blur(vectors, centre, LOOSE_BLUR, error);
    return !failed(error);
}

bool batch_store(Table *table, const Batch *batch, int64_t id, Buffer *moves, Error *error) {
    Matrix vectors = batch_matrix(table, batch);
    float *centre = allocate(2 * (size_t)vectors.dim + 1, sizeof *centre, error);
    Chunk *chunk = centre && choose_centre(table, vectors, id, centre, error)
                       ? chunk_encode(vectors, batch_rowids(batch), centre, error)
                       : NULL;
    if (chunk) chunks_store(table, id, chunk, error);
    for (size_t i = 0; moves && i < vectors.count; i++)
        buffer_append(moves, &(Move){batch_rowids(batch)[i], id}, sizeof(Move), error);
    free(chunk);
    free(centre);
    return !failed(error);
}

void batch_clear(Batch *batch) {
    batch->rowids.size = batch->floats.size = 0;
}

void batch_free(Batch *batch) {
    buffer_free(&batch->rowids);
    buffer_free(&batch->floats);
}

bool moves_apply(Table *table, Buffer *moves, Error *error) {
    Move *items = BUFFER_ITEMS(Move, moves);
    size_t count = BUFFER_COUNT(Move, moves);
    if (count) qsort(items, count, sizeof *items, compare_rowids);
    for (size_t i = 0; i < count && !failed(error); i++)
        home_set(table, items[i].rowid, items[i].home, error);
    buffer_free(moves);
    return !failed(error);
}

bool chunk_list_rows(Table *table, const ChunkEntry *entry, Buffer *rowids, Error *error) {
    Chunk *chunk = chunks_load(table, entry, false, error);
    bool ok = chunk && buffer_append(rowids, chunk->rowids, chunk->rows * sizeof(int64_t), error);
    free(chunk);
    return ok;
}

bool chunk_seal(Table *table, const ChunkEntry *entry, Error *error) {
    Buffer rowids = {0};
    Batch batch = {0};
    bool ok = chunk_list_rows(table, entry, &rowids, error) &&
              batch_load(table, &batch, BUFFER_ITEMS(int64_t, &rowids), entry->rows, error) &&
              batch_store(table, &batch, entry->id, NULL, error);
    batch_free(&batch);
    buffer_free(&rowids);
    return ok;
}
