/* The planner: which of a statement's conditions the table takes, and at what price. */
#pragma once

#include "table/table.h"

typedef enum {
    ROLE_VECTOR,     /* embedding MATCH ? */
    ROLE_KEY,        /* id MATCH ? */
    ROLE_EXPRESSION, /* t(?) */
    ROLE_K,
    ROLE_RECALL,
    ROLE_DISTANCE, /* a comparison with it */
    ROLE_SIMILARITY,
    ROLE_FILTER, /* a condition on a declared column or the rowid */
} Role;

/* One argument of xFilter. */
typedef struct {
    Role role;
    int column;
    int op;       /* SQLITE_INDEX_CONSTRAINT_EQ and so on */
    bool list;    /* an IN, handed over whole */
    bool literal; /* its value was known when the statement was planned */
    char collation[50];
} Term;

/* SQLite keeps it as the idxStr, which is why it starts with the text for EXPLAIN QUERY PLAN. */
typedef struct {
    char title[24];
    bool search, has_k;
    bool by_similarity; /* ORDER BY similarity DESC */
    bool lacks_query;   /* it uses a search's columns, but is no search */
    int order_column;   /* without a search */
    const char *order;  /* "ASC", "DESC", or NULL if any order will do */
    uint64_t used;      /* as SQLite's colUsed */
    int count;
    Term terms[];
} Plan;

/* The SQL for a Term's op, or NULL if a filter cannot have it. */
const char *plan_operator(int op);

/* Returns SQLITE_CONSTRAINT if the statement must be planned in another order. */
int plan_choose(Table *table, sqlite3_index_info *info);
