/* A set of shadow tables, and the statements that run on them, prepared on first use and kept.
 *
 * A table has one set for what all its columns share, and one for each vector column. In fixed SQL,
 * @codes stands for the set's own shadow table of that name, and #rows for the shared one. */
#pragma once

#include "sqlite/values.h"

enum { IDLE_STATEMENTS = 24 };

/* The virtual table that the sets belong to. */
typedef struct {
    sqlite3 *db;
    char *schema, *name;
    bool verifying; /* the running write must read back what it wrote; see table/atomic.h */
} Owner;

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} FixedStatement;

typedef struct {
    const Owner *owner;
    char
        suffix[4]; /* ends the names of its own tables: empty, but "2" for a second vector column */
    ARRAY(FixedStatement) fixed;
    sqlite3_stmt *idle[IDLE_STATEMENTS];
} Shadows;

/* `number` counts the vector columns from 0. */
void shadows_init(Shadows *shadows, const Owner *owner, int number);
void shadows_free(Shadows *shadows);

static inline sqlite3 *shadows_db(const Shadows *shadows) {
    return shadows->owner->db;
}

/* Fails, saying what is damaged and what may mend it. */
static inline bool fail_damaged(Error *error, const char *what, int64_t number) {
    return fail(error, ERROR_CORRUPT,
                "the table is damaged: %s %lld; the 'rebuild' command restores all but the vectors",
                what, (long long)number);
}

/* The statement for a string literal, with the Values that follow bound to it. The caller steps and
 * then resets it. NULL on failure, which the functions here and host_step pass on. */
#define sql_query(shadows, error, ...)                                                             \
    sql_query_values(shadows, error, SQL_AND_VALUES(__VA_ARGS__, {0}))
#define sql_execute(shadows, error, ...) sql_finish(sql_query(shadows, error, __VA_ARGS__), error)
#define SQL_AND_VALUES(sql, ...)                                                                   \
    sql, (const Value[]) {                                                                         \
        __VA_ARGS__                                                                                \
    }

sqlite3_stmt *sql_query_values(Shadows *shadows, Error *error, const char *sql,
                               const Value *values);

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

/* Runs a query and adds its first column to an array. */
bool sql_integers(sqlite3_stmt *statement, Rowids *integers, Error *error);

/* A column of the current row as bytes; anything but a blob has none. */
bool sql_blob(sqlite3_stmt *statement, int column, Value *blob, Error *error);

/* Appends fixed SQL to SQL that is being built. */
void sql_expand(const Shadows *shadows, sqlite3_str *sql, const char *fixed);

/* These lend a prepared statement for SQL that was built at run time, until sql_give_back keeps it
 * for reuse. sql_borrow_built frees its argument. */
sqlite3_stmt *sql_borrow(Shadows *shadows, const char *sql, Error *error);
sqlite3_stmt *sql_borrow_built(Shadows *shadows, sqlite3_str *sql, Error *error);
void sql_give_back(Shadows *shadows, sqlite3_stmt *statement);

/* These run statements once. The second frees their text. */
bool sql_run(Shadows *shadows, const char *fixed, Error *error);
bool sql_run_built(Shadows *shadows, sqlite3_str *sql, Error *error);

typedef enum {
    DEFINE_NEW,
    DEFINE_AFRESH, /* empties the table, or creates it if it is missing */
} Defining;

/* A shadow table with an integer `id`, and then these columns. */
bool sql_define(Shadows *shadows, Defining how, const char *name, const char *columns,
                Error *error);
