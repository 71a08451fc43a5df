/* A plan: which of a statement's constraints the table takes, and at what cost. It depends on
 * nothing but the declaration and SQLite's question. */
#pragma once

#include "table/query/term.h"

/* Why a plan cannot run. That is an error only in xFilter, because SQLite also asks about plans
 * that it will not choose. */
typedef enum {
    REFUSAL_NONE,
    REFUSAL_NO_QUERY,
    REFUSAL_NOT_EQUALS,
    REFUSAL_VECTOR_BESIDE_K,
    REFUSAL_FILTER_BESIDE_K,
} Refusal;

/* Which values of a search with `k` are known to come from another table of a join. */
typedef struct {
    bool query;
    bool key; /* that of an equality with the key or a UNIQUE column */
} Joins;

typedef struct {
    int column;
    bool descending;
} SortKey;

enum { MOST_SORT_KEYS = 8 };

typedef struct {
    Refusal refusal;
    bool search, has_k;
    bool match_rechecked; /* SQLite will call match() on each row, though the search answers it */
    bool drained;         /* SQLite will read every row of the search, and sort them itself */

    /* A search has keys only if its order is not that of distance and rowid. The first is then the
     * distance, or the similarity descending. */
    SortKey keys[MOST_SORT_KEYS];
    int key_count;

    uint64_t used; /* as SQLite's colUsed */
    Joins joins;
    int count;
    Term *terms; /* in a search, the query comes first */
} Plan;

/* Fills in the plan and SQLite's answer, all but idxNum and idxStr. Returns SQLITE_CONSTRAINT if
 * the query comes from a table that SQLite has not yet placed. The plan must be freed either way.
 */
int plan_choose(Plan *plan, const Declaration *declaration, sqlite3_index_info *info);
void plan_free(Plan *plan);

/* Whether it is a search that, inside a join, would look up each outer row by an equality. */
bool plan_can_look_up(const Plan *plan);

/* In a join, a search of a higher level goes outside those of lower ones. plan_choose uses 0. */
double plan_search_cost(const Plan *plan, int level);

/* Whether an index narrows down the rows of a plan that is not a search. */
bool plan_is_lookup(const Plan *plan);

const char *refusal_message(Refusal refusal);

/* The ends of the errors about a MATCH that the table cannot see, and a `k` that it cannot keep. */
#define MATCH_ADVICE                                                                               \
    "a search has one MATCH, on the vector or key column, joined to the other conditions by AND. " \
    "On the right of a LEFT JOIN it goes in the ON; in a RIGHT or FULL JOIN, in a subquery with "  \
    "a LIMIT"
#define LIMIT_ADVICE "use LIMIT instead, as in (SELECT ... WHERE v MATCH ... LIMIT 10)"
