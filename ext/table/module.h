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

#if SQLITE_VERSION_NUMBER < 3044000
#define MODULE_INTEGRITY xIntegrity
#else
#define MODULE_INTEGRITY methods.xIntegrity
#endif

/* Its methods expect a Connection as their client data. */
extern const Module TABLE_MODULE;

/* The end of an xIntegrity. Damage is a finding for PRAGMA integrity_check, not a failure of it. */
int module_report_finding(char **finding, const char *name, const Error *error);

int module_register(sqlite3 *db);
