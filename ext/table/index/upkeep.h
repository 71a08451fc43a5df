/* Keeps the chunks in shape: reclaims the space of deleted rows, and grows the IVF.
 *
 * It runs as a transaction commits, so a bulk load is indexed once, at its end. Its work is bounded
 * by the transaction's own writes, so a small one never waits long. Searches do not need it. */
#pragma once

#include "table/index/indexer.h"

/* These add or remove the code of a row that is being written, and note any upkeep that this calls
 * for. The vector is in code space. */
bool upkeep_add_row(Indexer *indexer, int64_t rowid, const float *vector, Error *error);
bool upkeep_remove_row(Indexer *indexer, Placement row, Error *error);

/* Sets `rebuilt` if it made the whole index afresh. */
bool upkeep_at_commit(Indexer *indexer, const State *state, bool *rebuilt, Error *error);
