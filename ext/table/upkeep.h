/* Keeps the chunks in shape: reclaims the space of deleted rows, and grows the clustered index.
 *
 * It runs as a transaction commits, so a bulk load is indexed once, at its end. Its work is bounded
 * by the transaction's own writes, so a small one never waits long. Searches do not need it. */
#pragma once

#include "table/chunks.h"
#include "table/state.h"

/* Asks for upkeep at the commit, if a write has left this chunk in need of it. */
void upkeep_notice(Table *table, const ChunkEntry *entry);

bool upkeep_at_commit(Table *table, const State *state, Error *error);

/* Makes all the codes afresh from the vectors, with an index if the table should have one. */
bool upkeep_rebuild(Table *table, Error *error);
