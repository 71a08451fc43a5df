/* Random transactions on the vecsim table t, each mirrored on the ordinary table twin, which has
 * the index near. Whatever happens to their writers, a reader must find the three alike. */
#pragma once

#include "database.h"

/* Makes the database afresh. A recall below 1 gives t and near lists. */
void workload_create(const char *path, const char *journal_mode, double recall);

/* Commits one transaction, or now and then rolls it back. Both return the number committed. */
int64_t workload_write(sqlite3 *db, Random *random);
int64_t workload_commits(sqlite3 *db);

/* Compares a few searches with sorts of the twin. The caller holds a transaction. */
void workload_check_searches(sqlite3 *db, Random *random);

/* The tables hold the same rows, they are sound, and a search finds each row by its own vector. */
void workload_check_all(sqlite3 *db);
