/* Serving several copies of SQLite in one process, such as Python's sqlite3 and apsw. */
#pragma once

#include "sqlite/host.h"

typedef int EntryPoint(sqlite3 *db, char **message, const sqlite3_api_routines *api);

/* Whether this library serves the copy of SQLite that `api` belongs to. The first one wins. */
bool instance_adopt(const sqlite3_api_routines *api);

/* Hands a connection of any other copy to the entry point `name` of the next instance of this
 * library. */
int instance_enter(const char *name, sqlite3 *db, char **message, const sqlite3_api_routines *api);
