/* The tables that are connected, so that SQL functions can find one by its name. */
#pragma once

#include "table/table.h"

void registry_add(Table *table);

/* Does nothing if the table was never added. */
void registry_remove(Table *table);

/* Connects to the table if need be. NULL if it is not a vecsim table, or on failure. The table
 * stays valid for as long as a prepared statement names it. */
Table *registry_find(sqlite3 *db, const char *schema, const char *name, Error *error);
