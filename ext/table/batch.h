/* Rows on their way into chunks: their vectors in memory, and the homes that they are given. */
#pragma once

#include "table/chunks.h"

/* A zeroed one is empty. */
typedef struct {
    Buffer rowids;
    Buffer floats; /* as codes see them */
} Batch;

static inline size_t batch_count(const Batch *batch) {
    return BUFFER_COUNT(int64_t, &batch->rowids);
}

static inline int64_t *batch_rowids(const Batch *batch) {
    return BUFFER_ITEMS(int64_t, &batch->rowids);
}

static inline Matrix batch_matrix(const Table *table, const Batch *batch) {
    return (Matrix){BUFFER_ITEMS(float, &batch->floats), batch_count(batch),
                    table->declaration.dim};
}

/* How many rows to hold at a time. */
size_t batch_capacity(const Table *table);

/* Takes a stored vector, and passes over one that has no code. */
bool batch_add(const Table *table, Batch *batch, int64_t rowid, const float *vector, Error *error);

/* Replaces the batch with these rows. */
bool batch_load(Table *table, Batch *batch, const int64_t *rowids, size_t count, Error *error);

/* Stores the batch as a chunk around its mean. Each row's home is added to `moves`, if given. */
bool batch_store(Table *table, const Batch *batch, int64_t id, Buffer *moves, Error *error);

void batch_clear(Batch *batch);
void batch_free(Batch *batch);

typedef struct {
    int64_t rowid, home;
} Move;

/* Writes a buffer of Moves, in the order that is kindest to the page cache, and frees it. */
bool moves_apply(Table *table, Buffer *moves, Error *error);

/* Adds the rowids of a chunk to a buffer. */
bool chunk_list_rows(Table *table, const ChunkEntry *entry, Buffer *rowids, Error *error);

/* Codes the rows that a chunk has now around a new centre, which leaves it with no changes. */
bool chunk_seal(Table *table, const ChunkEntry *entry, Error *error);
