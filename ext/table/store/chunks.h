/* The shadow table %_chunks(id, token, sealed, rows, changes): the directory, with a ChunkEntry for
 * each chunk of codes. `token` is its stamp. Lists have negative ids, and flat chunks positive. */
#pragma once

#include "codes/chunk.h"
#include "table/store/shadows.h"

bool chunks_define(Shadows *shadows, Defining how, Error *error);

/* Adds every entry to the array, in order of id. */
bool chunks_read(Shadows *shadows, ChunkEntries *entries, Error *error);

/* False if there is no such chunk, or on failure. */
bool chunks_find(Shadows *shadows, int64_t id, ChunkEntry *entry, Error *error);
bool chunks_find_last(Shadows *shadows, ChunkEntry *entry, Error *error);

bool chunks_unused_id(Shadows *shadows, bool list, int64_t *id, Error *error);

bool chunks_put(Shadows *shadows, int64_t id, size_t rows, Error *error);
bool chunks_remove(Shadows *shadows, int64_t id, Error *error);

/* Counts one more change, which leaves so many rows. False if the entry was out of date. */
bool chunks_advance(Shadows *shadows, ChunkEntry *entry, size_t rows, Error *error);
