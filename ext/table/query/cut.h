/* Refuses a `k` whose meaning is in doubt.
 *
 * `k` cuts a search after the rows that pass its conditions. But SQLite merges a view into the
 * statement that uses it, so a join's condition, which belongs after the view's cut, reaches the
 * table looking just like the view's own. It gives itself away by changing from one search to the
 * next while the query does not. A query that changes too is a search for each row, whose
 * conditions belong before the cut; but a join on the key never does. */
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
