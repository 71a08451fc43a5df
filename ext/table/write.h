/* INSERT, UPDATE and DELETE.
 *
 * SQLite keeps no statement journal for a one-row write, so whatever reaches the shadow tables
 * before an ordinary error would be committed. Everything is therefore checked first, and the
 * columns, which may break a constraint, are written before anything else. */
#pragma once

#include "table/table.h"

/* Takes the arguments of xUpdate. */
bool write_row(Table *table, int count, sqlite3_value **arguments, int64_t *rowid, Error *error);
