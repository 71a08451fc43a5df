/* The statements that a table runs on its shadow tables, prepared on first use and kept.
 * In fixed SQL, @name stands for the shadow table with that suffix. */
#pragma once

#include "table/table.h"
#include "table/values.h"

/* The statement for a string literal, with the Values that follow bound to it. The caller steps and
 * then resets it. NULL on failure, which the functions here and host_step pass on. */
#define sql_query(table, error, ...)                                                               \
    sql_query_values(table, error, SQL_AND_VALUES(__VA_ARGS__, {0}))
#define sql_execute(table, error, ...) sql_finish(sql_query(table, error, __VA_ARGS__), error)
#define SQL_AND_VALUES(sql, ...)                                                                   \
    sql, (const Value[]) {                                                                         \
        __VA_ARGS__                                                                                \
    }

sqlite3_stmt *sql_query_values(Table *table, Error *error, const char *sql, const Value *values);

static inline bool sql_was_forbidden(const Error *error) {
    return error->kind == ERROR_HOST && error->host_code == SQLITE_AUTH;
}

/* Fails because an authorizer's SQLITE_IGNORE has turned a part of a write into nothing. */
static inline bool fail_ignored(Error *error) {
    return fail_with_code(error, SQLITE_AUTH, "the authorizer ignores a part of the write");
}

/* Runs a statement that writes to its end, and resets it. */
bool sql_finish(sqlite3_stmt *statement, Error *error);

/* Runs a query for one integer, and resets it. False if there is no row, or on failure. */
bool sql_integer(sqlite3_stmt *statement, int64_t *integer, Error *error);

/* Runs a query and adds its first column to a buffer of int64_t. */
bool sql_integers(sqlite3_stmt *statement, Buffer *integers, Error *error);

/* A column of the current row as bytes; anything but a blob has none. */
bool sql_blob(sqlite3_stmt *statement, int column, Value *blob, Error *error);

/* Appends fixed SQL to SQL that is being built. */
void sql_expand(const Table *table, sqlite3_str *sql, const char *fixed);

/* Built SQL is lent to one user at a time. The second frees its argument. */
sqlite3_stmt *sql_borrow(Table *table, const char *sql, Error *error);
sqlite3_stmt *sql_borrow_built(Table *table, sqlite3_str *sql, Error *error);
void sql_give_back(Table *table, sqlite3_stmt *statement);

/* These run statements once. The second frees their text. */
bool sql_run(Table *table, const char *fixed, Error *error);
bool sql_run_built(Table *table, sqlite3_str *sql, Error *error);

typedef enum {
    DEFINE_NEW,
    DEFINE_AFRESH, /* empties the table, or creates it if it is missing */
} Defining;

/* A shadow table with an integer `id`, and then these columns. */
bool sql_define(Table *table, Defining how, const char *name, const char *columns, Error *error);

void sql_forget_all(Table *table);
