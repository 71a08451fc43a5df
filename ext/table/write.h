/* INSERT, UPDATE and DELETE.
 *
 * A write first reads and checks all that it can, which also tells atomic.h what steps it will
 * take. Then the columns, which may break a constraint, are written before anything else. */
#pragma once

#include "table/table.h"

/* Takes the arguments of xUpdate. */
bool write_row(Table *table, int count, sqlite3_value **arguments, int64_t *rowid, Error *error);
