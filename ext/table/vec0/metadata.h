/* The values of sqlite-vec's metadata columns, for SQL that reads its shadow tables. */
#pragma once

#include "sqlite/function.h"
#include "table/store/shadows.h"
#include "table/vec0/arguments.h"

extern const Function METADATA_FUNCTIONS[];

/* Appends the expression for a column's value in the row `r` of %_rowids. */
void metadata_append_value(sqlite3_str *sql, const Owner *owner, Field field);
