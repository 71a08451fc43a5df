/* xBestIndex. It chooses a plan, and adds what SQLite reveals only over several calls. No
 * statement's plan depends on any other statement. */
#pragma once

#include "table/query/plan.h"
#include "table/store/index.h"

/* What is known of the joins of one plan that has `k`. */
typedef struct {
    const char *plan_text; /* identifies the plan; SQLite may have freed it, so it is never read */
    Joins joins;
    bool current; /* SQLite is still asking about the same use of the table */
} JoinNote;

typedef struct {
    sqlite3 *db;
    const Declaration *declaration;
    Index *indexes; /* by vector column */

    /* The table's last search, which counts only while its statement is being prepared. */
    sqlite3_stmt *marker;
    uint64_t search_columns;
    int level, next_level;

    Joins current_joins;
    ARRAY(JoinNote) join_notes;
} Planner;

/* Returns the code for xBestIndex, unless it records an error. */
int planner_best_index(Planner *planner, sqlite3_index_info *info, Error *error);

/* What was learnt about a search with `k` after its plan was made. The text is its idxStr. */
Joins planner_joins(const Planner *planner, const char *plan_text);

void planner_free(Planner *planner);
