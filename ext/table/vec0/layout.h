/* The shadow tables that sqlite-vec writes, up to its release 0.1.9.
 *
 *   %_rowids(rowid, id, chunk_id, chunk_offset)
 *       A row's text key if it has one, and its slot: a chunk, and a place in that.
 *   %_chunks(chunk_id, size, [sequence_id, partitionNN...,] validity, rowids)
 *       A bit for each slot that is in use, and an int64 for the rowid in each.
 *   %_vector_chunksNN(rowid, vectors) and %_metadatachunksNN(rowid, data)
 *       For each such column and each chunk, the values of all the slots. metadata.c has the rest.
 *   %_auxiliary(rowid, valueNN...) and %_info(key, value)
 *
 * NN numbers the columns of one kind from 00. Migration cannot drop these tables, as SQLite drops
 * none while a statement runs. It empties them, and *retires* the first two, whose names we need,
 * as %_oldrowids and %_oldchunks. */
#pragma once

#include "table/store/shadows.h"

/* What comes before "rowids" and "chunks" in their names. */
static inline const char *layout_prefix(bool retired) {
    return retired ? "old" : "";
}

/* Whether the table has these shadow tables. It asks the schema in memory, and so reads nothing. */
bool layout_is_present(const Owner *owner, bool retired, Error *error);

/* `suffix` follows the table's name and an underscore. */
typedef bool ShadowVisitor(void *context, const char *suffix, Error *error);

/* Visits each that exists. */
bool layout_each(const Owner *owner, bool retired, ShadowVisitor *visit, void *context,
                 Error *error);

bool layout_has_suffix(const char *suffix);

bool layout_retire(Shadows *shadows, Error *error);
bool layout_empty_retired(Shadows *shadows, Error *error);
bool layout_rename(Shadows *shadows, bool retired, const char *name, Error *error);
bool layout_drop(Shadows *shadows, bool retired, Error *error);

bool fail_damaged_row(int64_t rowid, const char *how, Error *error);
