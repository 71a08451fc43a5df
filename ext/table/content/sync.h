/* Brings a stored index up to date with the ordinary table that it follows. */
#pragma once

#include "codes/rowset.h"
#include "table/content/content.h"
#include "table/index/indexer.h"

/* Makes the triggers afresh and empties the log, for a rebuild that must follow at once. */
bool sync_restart(Content *content, StateTable *stored, Error *error);

/* Stores the codes of the pending rows and empties the log; upkeep must follow at once. It does
 * nothing but set `needs_rebuild` if that is quicker, or is the only way. */
bool sync_pending(Content *content, Indexer *indexer, bool *needs_rebuild, Error *error);

/* Fails if the triggers are lost, or a vector is passed over. Otherwise it says whether the stored
 * index is in use, and if so lists the pending rows. */
bool sync_check(Content *content, const State *state, bool *in_use, RowSet *pending, Error *error);
