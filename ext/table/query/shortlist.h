/* Speeds up a selective filter on a column that has no index. Once a few searches have scanned the
 * table with no write between them, a sketch of the column is cached, and read in its place. */
#pragma once

#include "codes/cache.h"
#include "table/query/condition.h"

/* Lists every row that passes, and perhaps a few more, so the condition must still be checked.
 * False if no sketch gives a short list, or on failure. */
bool shortlist_rows(Rows *rows, Snapshot *snapshot, const Condition *condition, Rowids *rowids,
                    Error *error);
