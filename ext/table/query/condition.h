/* A plan's filters and their values, as SQL for the shadow table of rows. */
#pragma once

#include "table/query/comparison.h"
#include "table/query/plan.h"
#include "table/store/rows.h"

/* A zeroed one passes every row. Its SQL is in terms of the alias t. */
typedef struct {
    char *sql;     /* passes every row that the filters may pass; NULL if there are none */
    char *certain; /* with `k`, passes the rows that they surely pass; NULL if those are the same */
    int count;
    Comparison *comparisons; /* one for each parameter of the SQL */
    bool rowids_only;        /* it is `rowid = ?` or `rowid IN (...)` and nothing more */
    bool tests_null;         /* it has an IS NULL or IS NOT NULL, which take no parameter */
} Condition;

/* It must be freed even if this fails. */
bool condition_read(Condition *condition, Rows *rows, const Plan *plan, sqlite3_value **arguments,
                    Error *error);

/* The condition `column = value`, as if the value were bound. It must be freed even if this fails.
 */
bool condition_of_equality(Condition *condition, Rows *rows, int column, sqlite3_value *value,
                           Error *error);

/* Binds parameters 1 to `count`, which refer to the condition until the statement is reset. */
bool condition_bind(const Condition *condition, sqlite3_stmt *statement, Error *error);

/* Fails unless a row that passes `sql` also passes `certain`, so that `k` may count it. */
bool condition_check_certain(const Condition *condition, Rows *rows, int64_t rowid, Error *error);

/* Adds the rowids of a condition that is rowids_only, whether or not they exist. False if one is
 * not an integer, so that SQLite must convert it; or on failure. */
bool condition_rowids(const Condition *condition, Rowids *rowids, Error *error);

/* Whether it only keeps the rowid between two integers, both included. */
bool condition_rowid_range(const Condition *condition, int64_t *least, int64_t *greatest);

bool condition_equal(const Condition *a, const Condition *b);
void condition_free(Condition *condition);
