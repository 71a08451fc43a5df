/* Spares a selective filter on a column without an index from scanning the table each time. Once a
 * few searches have done that with no write between them, the column is sketched in the cache. */
#pragma once

#include "search/cache.h"
#include "table/condition.h"

/* Adds a few rowids, among which are all that pass. False if it has no such list, or on failure. */
bool shortlist_rows(Table *table, Snapshot *snapshot, const Condition *condition, Buffer *rowids,
                    Error *error);
