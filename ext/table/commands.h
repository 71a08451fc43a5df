/* INSERT INTO t(t) VALUES ('optimize' | 'integrity-check' | 'rebuild' | 'recall=0.95') */
#pragma once

#include "table/table.h"

bool command_run(Table *table, sqlite3_value *command, Error *error);
