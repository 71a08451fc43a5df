/* The writing side of an Index: it adds and removes single codes, and remembers what the
 * transaction has left for its commit to do. */
#pragma once

#include "table/index/batch.h"

typedef struct {
    Index *index;

    /* The tail and the centroid that were used last, kept to spare the next insert from reading
     * them. Their stamps show whether they are still current. */
    ChunkEntry tail;
    FloatArray centroid;
    int64_t centroid_stamp;
    Batch tail_rows; /* all of them, as of that stamp; sealing the tail then reads nothing back */
    int64_t tail_rows_stamp;

    /* The transaction so far. */
    size_t writes;
    bool wants_lists; /* the table's recall is below 1 */
    bool upkeep_due;
    Rowids unerased; /* the ids of chunks that rows have left, perhaps repeated */
} Indexer;

void indexer_free(Indexer *indexer);

/* These log a change to a chunk, update %_homes, and bring the entry up to date. The vector is in
 * code space. Adding does nothing, and is false without an error, if the entry was out of date. */
bool indexer_add_code(Indexer *indexer, ChunkEntry *entry, int64_t rowid, const float *vector,
                      Error *error);
bool indexer_remove_code(Indexer *indexer, ChunkEntry *entry, int64_t rowid, Error *error);
