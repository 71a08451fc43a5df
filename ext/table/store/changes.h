/* The shadow table %_changes(id, removed, code): what has happened to each chunk since it was
 * stored, in order, from id = chunk * 2^20. Each is either the rowid of a row that was removed, or
 * a chunk of one row, both parts, as a checked blob with the id as its key. */
#pragma once

#include "codes/chunk.h"
#include "table/store/shadows.h"

bool changes_define(Shadows *shadows, Defining how, Error *error);

/* These log one change, which chunks_advance must already have counted in the entry. */
bool changes_log_addition(Shadows *shadows, const ChunkEntry *entry, const Chunk *row,
                          Error *error);
bool changes_log_removal(Shadows *shadows, const ChunkEntry *entry, int64_t rowid, Error *error);

bool changes_clear(Shadows *shadows, int64_t id, Error *error);

/* Visits the added rows from the newest back. As it goes, it adds the rowids of removals to an
 * array, so a visited row has since been removed if it is among them. */
typedef void AdditionVisitor(void *context, int64_t id, Chunk *row, Error *error);
bool changes_each(Shadows *shadows, const ChunkEntry *entry, ChunkShape shape, Rowids *removed,
                  AdditionVisitor *visit, void *context, Error *error);

/* Replaces the addition with this id. */
bool changes_overwrite(Shadows *shadows, int64_t id, const Chunk *row, Error *error);

/* A new chunk: the sealed one after its changes. */
Chunk *changes_replay(Shadows *shadows, const ChunkEntry *entry, const Chunk *sealed, Error *error);
