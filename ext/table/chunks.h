/* The shadow tables that hold the codes. All of them can be made again from the vectors.
 *
 *   %_chunks(id, token, sealed, rows, changes)
 *       The directory. A chunk with a negative id is a list of the clustered index; any other is
 *       loose, and every search scans it. The token is replaced whenever the chunk changes.
 *   %_centres(id, centre)
 *       The chunk's centre and then its spread, as float32.
 *   %_codes(id, part)
 *       The `sealed` rows, laid out as in search/chunk.h: the first part at 2 * chunk, and the fine
 *       part at 2 * chunk + 1.
 *   %_changes(id, removed, code)
 *       What has happened since, in order, from id = chunk * 2^20. Each is either the rowid of a
 *       row that was removed, or a chunk of one row, both parts. After them the chunk has `rows`
 * rows.
 *   %_homes(id, chunk)
 *       The chunk of each rowid that has a code.
 *
 * The router of the index (search/router.h) is stored as chunk 0, with no entry and no fine part.
 * Every blob is a checked one, with its row's id as the key. */
#pragma once

#include "search/router.h"
#include "table/sql.h"

/* The second empties them, and creates any that are missing. */
bool chunks_create(Table *table, Error *error);
bool chunks_reset(Table *table, Error *error);

/* Adds every ChunkEntry to a buffer, in order of id. */
bool chunks_directory(Table *table, Buffer *entries, Error *error);

/* False if there is no such chunk, or on failure. */
bool chunks_find(Table *table, int64_t id, ChunkEntry *entry, Error *error);
bool chunks_find_last(Table *table, ChunkEntry *entry, Error *error);
bool chunks_home(Table *table, int64_t rowid, int64_t *id, Error *error);

bool chunks_unused_id(Table *table, bool list, int64_t *id, Error *error);

/* Reads dim + 1 floats: the centre and the spread. */
bool chunks_centre(Table *table, int64_t id, float *centre, Error *error);

/* Adds the id, centre and spread of every list to three buffers, in order of id. */
bool chunks_list_centres(Table *table, Buffer *ids, Buffer *centres, Buffer *spreads, Error *error);

/* The chunk as it is after its changes. */
Chunk *chunks_load(Table *table, const ChunkEntry *entry, bool with_fine, Error *error);

Router *chunks_load_router(Table *table, size_t lists, Error *error);
bool chunks_store_router(Table *table, const Router *router, Error *error);

/* These two leave the homes of the chunk's rows to the caller. */
bool chunks_store(Table *table, int64_t id, const Chunk *chunk, Error *error);
bool chunks_drop(Table *table, int64_t id, Error *error);
bool chunks_set_home(Table *table, int64_t rowid, int64_t id, Error *error);

/* Log a change, see to the row's home, and bring the entry up to date. The vector is from
 * space_embed. Adding does nothing, and is false without an error, if the entry was out of date. */
bool chunks_add_row(Table *table, ChunkEntry *entry, int64_t rowid, const float *vector,
                    Error *error);
bool chunks_remove_row(Table *table, ChunkEntry *entry, int64_t rowid, Error *error);
