/* The planner: which of a statement's conditions the table takes, and at what price. */
#pragma once

#include "table/table.h"
#include "table/term.h"

/* SQLite keeps it as the idxStr, which is why it starts with the text for EXPLAIN QUERY PLAN. */
typedef struct {
    char title[24];
    const char *refusal; /* the error, should it run: SQLite also asks about plans that will not */
    bool search, has_k;
    bool match_kept;    /* SQLite will call match() on each row, though the first term answers it */
    bool by_similarity; /* ORDER BY similarity DESC */
    int order_column;   /* without a search */
    const char *order;  /* "ASC", "DESC", or NULL if any order will do */
    uint64_t used;      /* as SQLite's colUsed */
    int count;
    Term terms[];
} Plan;

/* The subtype by which match() knows a value from such a search. */
enum { MATCHED = 'V' };

/* Returns SQLITE_CONSTRAINT if the statement must be planned in another order. */
int plan_choose(Table *table, sqlite3_index_info *info);

/* Planning is over once a statement runs. */
static inline void plan_forget(Table *table) {
    table->planning_search = table->connection->planning_search = false;
}

/* How to write a MATCH, for the errors that come of not seeing one. */
#define MATCH_ADVICE                                                                               \
    "a search has one MATCH, on the vector or key column, joined to the other conditions by AND. " \
    "On the right of a LEFT JOIN it goes in the ON; in a RIGHT or FULL JOIN, in a subquery with "  \
    "a LIMIT"
