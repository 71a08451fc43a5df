/* Refuses a `k` whose meaning is ambiguous.
 *
 * `k` cuts a search off after that many rows have passed its conditions. But SQLite merges a view
 * into the statement that uses it. A join's condition, which belongs after the view's cut, then
 * looks to the table just like one of the view's own. It can be recognised because its value
 * changes from one search to the next while the query does not. If the query changes too, the
 * statement runs one search for each outer row, and its conditions belong before the cut. A join on
 * the key never belongs before it. */
#pragma once

#include "table/query/plan.h"

/* Checksums of the arguments of a search. A zeroed one has seen no search. */
typedef struct {
    bool seen;
    uint64_t query, conditions, keys;
} CutHistory;

/* Compares a search with the previous one of the same plan, in the same run of a statement. It sets
 * plan->joins.query once the query has changed. */
bool cut_check(CutHistory *history, Plan *plan, const Declaration *declaration,
               sqlite3_value **arguments, Error *error);
