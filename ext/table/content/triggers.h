/* What an index adds to the schema in order to follow an ordinary table. It is all plain SQL, so
 * that a program without vecsim can write the table.
 *
 *   %_insert, %_update, %_delete
 *       Triggers that refuse a vector of the wrong size, and add the rowid to the log.
 *   %_last
 *       A trigger that does nothing, and is created after those. A migration that drops them and
 *       creates them again puts them after it, which shows that they may have missed writes.
 *       It also keeps the names of the table and the column, for when the others are lost.
 *   %_guard
 *       An empty index on the vector column. It bars incremental blob writes, which fire no
 *       trigger, and makes VACUUM keep the rowids. Its name ends in the state's `guard`, a
 *       number that finds it, since it cannot be renamed with the rest.
 *   %_keys(k1, k2, ...)
 *       For a WITHOUT ROWID table: its primary keys, whose rowids here stand in for its own.
 *       Those of deleted rows stay until the log is emptied. */
#pragma once

#include "table/content/shape.h"

/* Where the triggers are now, which follows any RENAME. If they are lost, it is where they were
 * made, or else both are NULL. */
typedef struct {
    char *table, *vector;
    bool intact;  /* they have all been there since they were made, and so is the guard */
    bool renamed; /* they are no longer where they were made */
} Triggers;

/* It must be freed even if this fails. */
bool triggers_find(Triggers *triggers, const Owner *owner, Error *error);
void triggers_free(Triggers *triggers);

/* Fails if the schema has something else under one of these names, or under the log's. */
bool triggers_check_free(const Owner *owner, const Shape *shape, Error *error);

/* A number for a new index's guard. Below, 0 stands for one that a damaged state has lost. */
int64_t triggers_choose_guard(const Owner *owner, Error *error);

/* Makes all of the above afresh, for the log that must be there already. */
bool triggers_create(Shadows *shadows, const Shape *shape, const VectorColumn *vector,
                     int64_t guard, Error *error);

/* Drops all of the above, and the log. */
bool triggers_drop(Shadows *shadows, int64_t guard, Error *error);

/* Gives them to a table of another name. */
bool triggers_rename(Shadows *shadows, const Shape *shape, const VectorColumn *vector,
                     const char *name, Error *error);

/* Appends the condition that a row of %_keys has the primary key of the row with this alias. */
void append_key_match(sqlite3_str *sql, const Shape *shape, const char *alias);
