/* The shadow tables that say which chunks there are, and where each row's code is.
 *
 *   %_chunks(id, token, sealed, rows, changes)
 *       A chunk with a negative id is a list of the clustered index; any other is loose, and every
 *       search scans it. It was stored with `sealed` rows, and has `rows` after its changes. The
 *       token is replaced whenever the chunk changes.
 *   %_homes(id, chunk)
 *       The chunk of each rowid that has a code. */
#pragma once

#include "table/sql.h"

bool directory_define(Table *table, Defining how, Error *error);

/* Adds every ChunkEntry to a buffer, in order of id. */
bool directory_read(Table *table, Buffer *entries, Error *error);

/* False if there is no such chunk, or on failure. */
bool directory_find(Table *table, int64_t id, ChunkEntry *entry, Error *error);
bool directory_find_last(Table *table, ChunkEntry *entry, Error *error);

bool directory_unused_id(Table *table, bool list, int64_t *id, Error *error);

bool directory_put(Table *table, int64_t id, size_t rows, Error *error);
bool directory_remove(Table *table, int64_t id, Error *error);

/* Counts one more change, which leaves so many rows. False if the entry was out of date. */
bool directory_advance(Table *table, ChunkEntry *entry, size_t rows, Error *error);

/* False if the row has no code, or on failure. */
bool home_find(Table *table, int64_t rowid, int64_t *id, Error *error);
bool home_set(Table *table, int64_t rowid, int64_t id, Error *error);
bool home_remove(Table *table, int64_t rowid, Error *error);
