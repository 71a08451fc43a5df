/* A plan as the text that SQLite carries from xBestIndex to xFilter, and that EXPLAIN shows:
 *
 *   exact search ("v" MATCH ?, "lang" = literal COLLATE "NOCASE", rowid = list) columns 0x45
 *   scan ORDER BY rowid ASC columns 0x3
 *
 * The brackets hold the arguments of xFilter, and the number has a bit for each column in use. */
#pragma once

#include "table/query/plan.h"

/* The text is for sqlite3_free. The title must be words that say what kind of plan it is. */
char *plan_write(const Plan *plan, const char *title, const Declaration *declaration, Error *error);

/* Appends the plan's ORDER BY, if it has one, to a query on the rows. */
void plan_append_order(sqlite3_str *sql, const Plan *plan, const Declaration *declaration);

/* Reads all but the refusal and the joins. The plan must be freed even if this fails. */
bool plan_read(Plan *plan, const char *text, int count, const Declaration *declaration,
               Error *error);
