/* The shadow tables %_vectors(id, head) and %_rests(id, rest), keyed by rowid. A vector is its head
 * followed by its rest, if it has one: little-endian float32 or float16. A NULL vector has no row.
 *
 * SQLite does not split a row that fits in a page, so a vector just over half a page would waste
 * the other half. Only vectors of such sizes have a rest; their heads fill pages exactly. */
#pragma once

#include "sqlite/vector.h"
#include "table/sql.h"

bool vectors_create(Table *table, Error *error);

/* Reads a vector that the user gave, which must have the table's dimension. */
bool vectors_accept(const Table *table, Vector *vector, sqlite3_value *value, Error *error);

/* The vectors below are float32, and are valid until the next call here for the same table. */

/* The vector as it will read back once stored, or NULL if float16 cannot hold it. */
const float *vectors_round(Table *table, const float *vector, Error *error);

/* NULL if the row has no vector, or on failure. */
const float *vectors_read(Table *table, int64_t rowid, Error *error);

/* Reads every vector in order of rowid, for as long as `visit` returns true. */
typedef bool VectorVisitor(void *context, int64_t rowid, const float *vector, Error *error);
bool vectors_each(Table *table, VectorVisitor *visit, void *context, Error *error);

/* Reading does not look at the elements; this does. */
bool vectors_check(const Table *table, int64_t rowid, const float *vector, Error *error);

bool vectors_insert(Table *table, int64_t rowid, const float *vector, Error *error);
bool vectors_delete(Table *table, int64_t rowid, Error *error);

/* Fails if a vector, or a piece of one, belongs to nothing. */
bool vectors_check_owners(Table *table, Error *error);
