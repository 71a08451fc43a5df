/* Which table a function means by a name that it is given as text.
 *
 * The application's own SQL, which includes temporary views and triggers, may name any table. A
 * view or trigger that is stored in a file sees only the tables of that file, as it would in a FROM
 * clause. The main database alone may look further, and only while trusted_schema is on. */
#pragma once

#include "table/table.h"

/* The table that the running call of `function` means by 'words' or 'other.words'. Fails if there
 * is none, or if that depends on where the call is written and several places are possible. */
Table *scope_find_table(sqlite3 *db, const char *function, const char *name, Error *error);

/* What follows "schema." in the name, or NULL if the name starts otherwise. */
const char *after_qualifier(const char *name, const char *schema);
