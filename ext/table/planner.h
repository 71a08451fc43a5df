/* xBestIndex. It chooses a plan, and adds what SQLite reveals only over several calls. No
 * statement's plan depends on any other statement. */
#pragma once

#include "table/plan.h"
#include "table/table.h"

int planner_best_index(Table *table, sqlite3_index_info *info);

/* What was learnt about a search with `k` after its plan was made. The text is its idxStr. */
Joins planner_joins(const Table *table, const char *plan_text);

void planner_free(Table *table);
