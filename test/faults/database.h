/* What the reliability tests share. Any failure that they did not ask for ends the test. */
#pragma once

#include "base/memory.h"
#include "base/random.h"

#include "../c/check.h"

#include <sqlite3.h>

/* `make test` runs round 0, and `make soak` all of them. Each meets other faults. */
enum { ROUNDS = 50 };
int test_round(void);

/* What is being tried, to be shown if the test fails. */
void describe_trial(const char *format, ...) PRINTF_LIKE(1);

/* A connection with vecsim, and with two helpers for SQL: the view numbers(i), from 1 to a million,
 * and noise(seed, dim), a vector that lies in one of a few clusters. */
sqlite3 *database_open(const char *path);
void database_close(sqlite3 *db);

/* These format their SQL with sqlite3_mprintf. The second gives 0 for no row. */
void run(sqlite3 *db, const char *format, ...);
int64_t query_integer(sqlite3 *db, const char *format, ...);

/* Runs SQL that may fail, adds its rows to a running digest, and returns its result code. */
int try_digest(sqlite3 *db, const char *sql, uint64_t *digest);

/* The same, for whether it succeeds. An error must be one that the damaged table t may give. */
bool try_on_damaged(sqlite3 *db, const char *sql, uint64_t *digest);

/* A digest of the rows of every vecsim table, and the names of all tables. */
uint64_t digest_tables(sqlite3 *db);

/* Every vecsim table passes integrity-check, and a search of its column v agrees with a sort. */
void check_tables(sqlite3 *db);

Buffer file_read(const char *path);

/* Replaces a database, and removes its journals. */
void file_restore(const char *path, const Buffer *bytes);

void empty_cache(void);
