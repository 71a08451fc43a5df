/* Rows on their way into chunks, with their vectors in memory. */
#pragma once

#include "table/store/homes.h"
#include "table/store/index.h"

/* A zeroed one is empty. */
typedef struct {
    Rowids rowids;
    FloatArray floats; /* in code space */
} Batch;

static inline Matrix batch_matrix(const Index *index, const Batch *batch) {
    return (Matrix){batch->floats.items, batch->rowids.count, index_dim(index)};
}

/* How many rows to hold at a time. */
size_t batch_capacity(const Index *index);

/* Adds a row to the batch in code space. It skips a vector that has no distance. */
bool batch_add(const Index *index, Batch *batch, int64_t rowid, const float *vector, Error *error);

/* Replaces the batch with these rows. */
bool batch_load(Index *index, Batch *batch, const int64_t *rowids, size_t count, Error *error);

/* Stores the batch as a chunk around its mean. Its rows are added to `placements`, if given. */
bool batch_store(Index *index, const Batch *batch, int64_t id, Placements *placements,
                 Error *error);

void batch_clear(Batch *batch);
void batch_free(Batch *batch);

/* Codes the rows that a chunk has now around a new centroid, which leaves it with no changes. */
bool chunk_seal(Index *index, const ChunkEntry *entry, Error *error);
