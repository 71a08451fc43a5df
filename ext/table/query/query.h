/* What a search asks for, read from the arguments of xFilter. */
#pragma once

#include "table/query/plan.h"
#include "table/store/index.h"
#include "table/store/rows.h"

typedef struct {
    FloatArray vector;           /* empty if the search has no rows */
    Rowids excluded;             /* the rowids that the query named */
    ValueList expression;        /* the argument of t(...), if there is one */
    size_t k;                    /* SIZE_MAX if it was not given */
    size_t limit_hint;           /* LIMIT plus OFFSET, or 0 if unknown; more rows may be read */
    double recall;               /* 0 if it was not given */
    Bounds distance, similarity; /* both ends included */
    bool by_similarity;
} Query;

Query query_unbounded(void);

/* It must be freed even if this fails. */
bool query_read(Query *query, Rows *rows, Index *index, const Plan *plan, sqlite3_value **arguments,
                Error *error);

/* These set a query's vector, as `embedding MATCH value` and `id MATCH rowid` do. */
bool query_read_vector(Query *query, Index *index, sqlite3_value *value, Error *error);
bool query_read_row(Query *query, Index *index, int64_t rowid, Error *error);

/* Reads a value for Query.k. */
bool query_read_k(size_t *limit, sqlite3_value *value, Error *error);

bool query_equal(const Query *a, const Query *b);
void query_free(Query *query);
