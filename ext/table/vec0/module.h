/* The module vec0, which stands in for sqlite-vec's.
 *
 * A vec0 table is a vecsim table whose declaration has been translated (arguments.h). Where the two
 * would answer differently, the table follows its Declaration's dialect. One that sqlite-vec wrote
 * has a Reader in the place of its shadow tables, until it is migrated. */
#pragma once

#include "sqlite/host.h"

int vec0_register(sqlite3 *db);
