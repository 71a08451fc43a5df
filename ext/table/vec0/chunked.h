/* The vectors of one column, read from the chunks in which sqlite-vec keeps them. */
#pragma once

#include "table/store/index.h"
#include "table/vec0/fingerprint.h"

typedef struct {
    VectorSource source;
    const Index *index;
    Fingerprint *fingerprint;
    bool retired;
    sqlite3_stmt *slot_query, *chunk_query;
    Buffer bytes; /* of the vector that was read last */
    FloatArray floats;
} ChunkedVectors;

/* The index gives the column's number, type and dimension. */
void chunked_init(ChunkedVectors *vectors, const Index *index, Fingerprint *fingerprint,
                  bool retired);
void chunked_free(ChunkedVectors *vectors);

/* Like source_each, which passes over a vector that has a NaN or an infinity. This visits those
 * too, and has NULL for a row without a slot. */
bool chunked_each(ChunkedVectors *vectors, VectorVisitor *visit, void *context, Error *error);

/* Takes its chunks out of the cache. */
void chunked_forget(const ChunkedVectors *vectors);
