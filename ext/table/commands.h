/* INSERT INTO t(t) VALUES ('optimize' | 'integrity-check' | 'rebuild' | 'recall=0.95') */
#pragma once

#include "table/table.h"

/* These take the arguments of xUpdate. */
bool is_command(const Declaration *declaration, int count, sqlite3_value **arguments);
bool command_is(const Declaration *declaration, int count, sqlite3_value **arguments,
                const char *word, Error *error);
bool command_run(Table *table, sqlite3_value **arguments, Error *error);
