/* The `vecsim` virtual table module. */
#pragma once

#include "sqlite/host.h"

/* xIntegrity came with SQLite 3.44, and follows the last member that older headers have. */
typedef struct {
    sqlite3_module methods;
#if SQLITE_VERSION_NUMBER < 3044000
    int (*xIntegrity)(sqlite3_vtab *, const char *, const char *, int, char **);
#endif
} Module;

/* Its methods expect a Connection as their client data. */
extern const Module TABLE_MODULE;

int module_register(sqlite3 *db);
