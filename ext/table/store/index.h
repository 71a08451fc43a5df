/* The index of one vector column, as it is stored: chunks of codes, some of which may be the lists
 * of an IVF. All of it can be made again from the vectors.
 *
 * A chunk is spread over four shadow tables: its entry in %_chunks, its centroid in %_centres, its
 * sealed rows in %_codes, and what has happened since in %_changes. This file puts them together.
 * table/query/ searches an Index, and table/index/ maintains it. */
#pragma once

#include "codes/cache.h"
#include "ivf/router.h"
#include "table/store/chunks.h"
#include "table/store/source.h"
#include "table/store/state.h"

typedef struct {
    int number; /* among the table's vector columns */
    Metric metric;
    Shadows shadows;
    VectorSource *vectors;
    StateTable *state;
} Index;

static inline int index_dim(const Index *index) {
    return index->vectors->dim;
}

static inline ChunkShape index_shape(const Index *index) {
    return shape_for_metric(index->metric, index_dim(index));
}

/* The name of its snapshots in the cache, or of those of its pending rows. */
CacheKey index_cache_key(const Index *index, const State *state, bool pending);

/* Creates or empties %_chunks, %_centres, %_codes, %_changes and %_homes. */
bool index_define(Index *index, Defining how, Error *error);

/* How many rows a chunk can have under the connection's limit on the length of a value. */
size_t index_most_chunk_rows(const Index *index);

/* The chunk as it is after its changes. */
Chunk *index_load_chunk(Index *index, const ChunkEntry *entry, bool with_fine, Error *error);

/* The rows that the chunk was sealed with, among them any that have left it since. */
Chunk *index_load_sealed(Index *index, const ChunkEntry *entry, bool with_fine, Error *error);

/* Adds the rowids that a chunk has now to the array. */
bool index_list_rows(Index *index, const ChunkEntry *entry, Rowids *rowids, Error *error);

/* These two leave %_homes to the caller. */
bool index_store_chunk(Index *index, int64_t id, const Chunk *chunk, Error *error);
bool index_drop_chunk(Index *index, int64_t id, Error *error);

/* Loads the router, with full-precision centroids too if their codes are too coarse for routing. */
Router *index_load_router(Index *index, size_t lists, Error *error);

/* Stores the router afresh. This must follow any list that is stored or dropped. */
bool index_update_router(Index *index, Error *error);
