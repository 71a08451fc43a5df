/* The shadow tables %_vectors(id, head) and %_rests(id, rest), keyed by rowid. A vector is its head
 * followed by its rest, if it has one: its elements, as elements_pack lays them out. A NULL
 * vector has no row.
 *
 * SQLite does not split a row that fits in a page, so a vector just over half a page would waste
 * the other half. Only vectors of such sizes have a rest; their heads fill pages exactly. */
#pragma once

#include "base/array.h"
#include "table/store/shadows.h"
#include "table/store/source.h"

typedef struct {
    VectorSource source;
    Shadows *shadows;
    size_t page_size; /* 0 until the first write has asked for it */
    Buffer bytes;     /* of the vector that was read last */
    FloatArray floats;
} StoredVectors;

/* Release it through its source. */
StoredVectors *vectors_open(Shadows *shadows, const char *column, ElementType element, int dim,
                            Error *error);

bool vectors_define(StoredVectors *vectors, Defining how, Error *error);

/* Whether no row has a vector. False on failure too. */
bool vectors_are_none(StoredVectors *vectors, Error *error);

typedef struct {
    sqlite3_stmt *row;
    int64_t sought, id; /* no piece lies from the first up to the second, where the statement is */
    bool ended;
} PieceWalk;

/* Reads the vectors of a scan, by stepping where their rowids ascend. A zeroed one is ready. It
 * holds statements open, and must be ended whenever the table changes. */
typedef struct {
    PieceWalk heads, rests;
    bool begun;
} VectorWalk;

/* As source_read. */
const float *vectors_walk(StoredVectors *vectors, VectorWalk *walk, int64_t rowid, Error *error);
void vectors_end_walk(StoredVectors *vectors, VectorWalk *walk);

/* The bytes are from elements_pack. */
bool vectors_insert(StoredVectors *vectors, int64_t rowid, const uint8_t *bytes, Error *error);
bool vectors_delete(StoredVectors *vectors, int64_t rowid, Error *error);

/* Fails if a vector, or a piece of one, belongs to nothing. */
bool vectors_check_owners(StoredVectors *vectors, Error *error);
