#include "table/store/shadows.h"

#include <stdio.h>
#include <string.h>

void shadows_init(Shadows *shadows, const Owner *owner, int number) {
    *shadows = (Shadows){.owner = owner};
    if (number > 0)
        snprintf(shadows->suffix, sizeof shadows->suffix, "%u", (unsigned)(number + 1) % 100);
}

void shadows_free(Shadows *shadows) {
    for (size_t i = 0; i < shadows->fixed.count; i++)
        sqlite3_finalize(shadows->fixed.items[i].statement);
    array_free(&shadows->fixed);
    for (size_t i = 0; i < IDLE_STATEMENTS; i++) sqlite3_finalize(shadows->idle[i]);
}

void sql_expand(const Shadows *shadows, sqlite3_str *sql, const char *fixed) {
    for (const char *mark; (mark = strpbrk(fixed, "@#"));) {
        int length = (int)strspn(mark + 1, "abcdefghijklmnopqrstuvwxyz");
        sqlite3_str_append(sql, fixed, (int)(mark - fixed));
        sqlite3_str_appendf(sql, "\"%w\".\"%w_%.*s%s\"", shadows->owner->schema,
                            shadows->owner->name, length, mark + 1,
                            *mark == '@' ? shadows->suffix : "");
        fixed = mark + 1 + length;
    }
    sqlite3_str_appendall(sql, fixed);
}

static sqlite3_stmt *prepare(Shadows *shadows, const char *sql, Error *error) {
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v3(shadows_db(shadows), sql, -1, SQLITE_PREPARE_PERSISTENT,
                                  &statement, NULL);
    host_ok(shadows_db(shadows), code, error);
    return statement;
}

static sqlite3_stmt *find_fixed(Shadows *shadows, const char *sql, Error *error) {
    for (size_t i = 0; i < shadows->fixed.count; i++)
        if (shadows->fixed.items[i].sql == sql) return shadows->fixed.items[i].statement;

    sqlite3_str *expanded = sqlite3_str_new(NULL);
    sql_expand(shadows, expanded, sql);
    FixedStatement fixed = {sql, sql_borrow_built(shadows, expanded, error)};
    if (fixed.statement && array_push(&shadows->fixed, fixed, error)) return fixed.statement;
    sqlite3_finalize(fixed.statement);
    return NULL;
}

sqlite3_stmt *sql_query_values(Shadows *shadows, Error *error, const char *sql,
                               const Value *values) {
    sqlite3_stmt *statement = failed(error) ? NULL : find_fixed(shadows, sql, error);
    for (int i = 0; statement && values[i].type; i++)
        if (!value_bind(statement, i + 1, values[i], error)) return NULL;
    return statement;
}

bool sql_finish(sqlite3_stmt *statement, Error *error) {
    while (host_step(statement, error)) continue;
    sqlite3_reset(statement);
    return !failed(error) && (!sqlite3_stmt_readonly(statement) || fail_ignored(error));
}

bool sql_integer(sqlite3_stmt *statement, int64_t *integer, Error *error) {
    bool found = host_step(statement, error);
    if (found) *integer = sqlite3_column_int64(statement, 0);
    sqlite3_reset(statement);
    return found;
}

bool sql_integers(sqlite3_stmt *statement, Rowids *integers, Error *error) {
    while (host_step(statement, error))
        array_push(integers, sqlite3_column_int64(statement, 0), error);
    sqlite3_reset(statement);
    return !failed(error);
}

bool sql_blob(sqlite3_stmt *statement, int column, Value *blob, Error *error) {
    *blob = BLOB_OF("", 0);
    if (sqlite3_column_type(statement, column) != SQLITE_BLOB) return true;
    const void *bytes = sqlite3_column_blob(statement, column);
    int size = sqlite3_column_bytes(statement, column);
    if (bytes) *blob = BLOB_OF(bytes, size);
    return bytes || size == 0 || fail_memory(error);
}

sqlite3_stmt *sql_borrow(Shadows *shadows, const char *sql, Error *error) {
    sqlite3_stmt **idle = shadows->idle;
    for (size_t i = 0; i < IDLE_STATEMENTS && idle[i]; i++) {
        sqlite3_stmt *statement = idle[i];
        if (strcmp(sqlite3_sql(statement), sql) != 0) continue;
        memmove(&idle[i], &idle[i + 1], (IDLE_STATEMENTS - 1 - i) * sizeof(sqlite3_stmt *));
        idle[IDLE_STATEMENTS - 1] = NULL;
        return statement;
    }
    return prepare(shadows, sql, error);
}

sqlite3_stmt *sql_borrow_built(Shadows *shadows, sqlite3_str *sql, Error *error) {
    char *text = host_finish_text(sql, error);
    sqlite3_stmt *statement = text ? sql_borrow(shadows, text, error) : NULL;
    sqlite3_free(text);
    return statement;
}

/* The most recently used comes first, and the last makes way. */
void sql_give_back(Shadows *shadows, sqlite3_stmt *statement) {
    if (!statement) return;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    sqlite3_stmt **idle = shadows->idle;
    sqlite3_finalize(idle[IDLE_STATEMENTS - 1]);
    memmove(&idle[1], &idle[0], (IDLE_STATEMENTS - 1) * sizeof(sqlite3_stmt *));
    idle[0] = statement;
}

bool sql_run_built(Shadows *shadows, sqlite3_str *sql, Error *error) {
    char *text = host_finish_text(sql, error);
    if (text)
        host_ok(shadows_db(shadows), sqlite3_exec(shadows_db(shadows), text, NULL, NULL, NULL),
                error);
    sqlite3_free(text);
    return !failed(error);
}

bool sql_run(Shadows *shadows, const char *fixed, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sql_expand(shadows, sql, fixed);
    return sql_run_built(shadows, sql, error);
}

bool sql_define(Shadows *shadows, Defining how, const char *name, const char *columns,
                Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, how == DEFINE_NEW ? "CREATE TABLE " : "CREATE TABLE IF NOT EXISTS ");
    sql_expand(shadows, sql, name);
    sqlite3_str_appendf(sql, "(id INTEGER PRIMARY KEY, %s)", columns);
    if (how == DEFINE_AFRESH) {
        sqlite3_str_appendall(sql, "; DELETE FROM ");
        sql_expand(shadows, sql, name);
        /* Without a WHERE it is quicker for many rows, but no interrupt can stop it. */
        if (strstr(columns, "BLOB")) sqlite3_str_appendall(sql, " WHERE id = id");
    }
    return sql_run_built(shadows, sql, error);
}
