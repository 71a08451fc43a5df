/* The chunks of codes as they are stored. All this can be made again from the vectors.
 *
 *   %_centres(id, centre)
 *       The chunk's centre and then its spread, as float32.
 *   %_codes(id, part)
 *       The sealed rows, laid out as in search/chunk.h: the first part at 2 * chunk, and the fine
 *       part at 2 * chunk + 1.
 *
 * The router of the index (search/router.h) is stored as chunk 0, with no entry and no fine part.
 * Every blob is a checked one, with its row's id as the key. */
#pragma once

#include "search/router.h"
#include "table/directory.h"

/* These two tables, the directory and the changes. */
bool chunks_define(Table *table, Defining how, Error *error);

/* How many rows a chunk can have under the connection's limit on the length of a value. */
size_t chunks_most_rows(const Table *table);

/* Reads dim + 1 floats: the centre and the spread. */
bool chunks_centre(Table *table, int64_t id, float *centre, Error *error);

/* Adds the id, centre and spread of every list to three buffers, in order of id. */
bool chunks_list_centres(Table *table, Buffer *ids, Buffer *centres, Buffer *spreads, Error *error);

/* The chunk as it is after its changes. */
Chunk *chunks_load(Table *table, const ChunkEntry *entry, bool with_fine, Error *error);

/* The rows that the chunk was stored with, among them any that have left it since. The second
 * overwrites their codes, and leaves the chunk's centre, entry and changes as they are. */
Chunk *chunks_load_sealed(Table *table, const ChunkEntry *entry, bool with_fine, Error *error);
bool chunks_store_codes(Table *table, int64_t id, const Chunk *sealed, Error *error);

Chunk *chunks_load_router(Table *table, size_t lists, Error *error);
bool chunks_store_router(Table *table, const Chunk *router, Error *error);

/* These two leave the homes of the chunk's rows to the caller. */
bool chunks_store(Table *table, int64_t id, const Chunk *chunk, Error *error);
bool chunks_drop(Table *table, int64_t id, Error *error);

/* Log a change, see to the row's home, and bring the entry up to date. The vector is from
 * space_embed. Adding does nothing, and is false without an error, if the entry was out of date. */
bool chunks_add_row(Table *table, ChunkEntry *entry, int64_t rowid, const float *vector,
                    Error *error);
bool chunks_remove_row(Table *table, ChunkEntry *entry, int64_t rowid, Error *error);
