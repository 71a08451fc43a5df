/* A plan's conditions on columns, as SQL for the shadow table of rows, with their values. */
#pragma once

#include "table/plan.h"
#include "table/values.h"

typedef struct {
    Term term;
    ValueList values;
    bool any_affinity; /* the SQL passes more than the plain comparison would */
} Parameter;

/* A zeroed one passes every row. */
typedef struct {
    char *sql; /* in terms of the alias t; NULL if there is no condition */
    int count;
    Parameter *parameters;
    bool rowids_only; /* it is `rowid = ?` or `rowid IN (...)` and nothing more */
    bool narrowed;    /* to the few rows that a join index gave */
} Condition;

/* It must be freed even if this fails. */
bool condition_read(Condition *condition, Table *table, const Plan *plan, sqlite3_value **arguments,
                    Error *error);

/* A search with `k` leaves a join on a key out of its condition: that picks among the k nearest,
 * and does not ask for the nearest of one. This finds the row that it picks, where that is sure. */
typedef struct {
    enum { PICK_ANY, PICK_ONE, PICK_NONE } kind;
    int64_t rowid;
} Pick;

bool condition_pick(Pick *pick, Table *table, const Plan *plan, sqlite3_value **arguments,
                    Error *error);

/* Binds parameters 1 to `count`, which refer to the condition until the statement is reset. */
bool condition_bind(const Condition *condition, sqlite3_stmt *statement, Error *error);

/* Adds the rowids of a condition that is rowids_only, whether or not they exist. False if one is
 * not an integer, so that SQLite must convert it; or on failure. */
bool condition_rowids(const Condition *condition, Buffer *rowids, Error *error);

bool condition_equal(const Condition *a, const Condition *b);
void condition_free(Condition *condition);
