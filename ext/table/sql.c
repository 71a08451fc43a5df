#include "table/sql.h"

#include "search/rowset.h"

#include <string.h>

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} Fixed;

void sql_expand(const Table *table, sqlite3_str *sql, const char *fixed) {
    for (const char *mark; (mark = strchr(fixed, '@'));) {
        int length = (int)strspn(mark + 1, "abcdefghijklmnopqrstuvwxyz");
        sqlite3_str_append(sql, fixed, (int)(mark - fixed));
        sqlite3_str_appendf(sql, "\"%w\".\"%w_%.*s\"", table->schema, table->name, length,
                            mark + 1);
        fixed = mark + 1 + length;
    }
    sqlite3_str_appendall(sql, fixed);
}

static sqlite3_stmt *prepare(Table *table, const char *sql, Error *error) {
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v3(table->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    host_ok(table->db, code, error);
    return statement;
}

static sqlite3_stmt *find_fixed(Table *table, const char *sql, Error *error) {
    Buffer *known = &table->fixed_statements;
    for (size_t i = 0; i < BUFFER_COUNT(Fixed, known); i++)
        if (BUFFER_ITEMS(Fixed, known)[i].sql == sql)
            return BUFFER_ITEMS(Fixed, known)[i].statement;

    sqlite3_str *expanded = sqlite3_str_new(NULL);
    sql_expand(table, expanded, sql);
    Fixed fixed = {sql, sql_borrow_built(table, expanded, error)};
    if (fixed.statement && buffer_append(known, &fixed, sizeof fixed, error))
        return fixed.statement;
    sqlite3_finalize(fixed.statement);
    return NULL;
}

sqlite3_stmt *sql_query_values(Table *table, Error *error, const char *sql, const Value *values) {
    sqlite3_stmt *statement = failed(error) ? NULL : find_fixed(table, sql, error);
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

bool sql_integers(sqlite3_stmt *statement, Buffer *integers, Error *error) {
    while (host_step(statement, error))
        rowids_add(integers, sqlite3_column_int64(statement, 0), error);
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

sqlite3_stmt *sql_borrow(Table *table, const char *sql, Error *error) {
    sqlite3_stmt **idle = table->idle_statements;
    for (size_t i = 0; i < IDLE_STATEMENTS && idle[i]; i++) {
        sqlite3_stmt *statement = idle[i];
        if (strcmp(sqlite3_sql(statement), sql) != 0) continue;
        memmove(&idle[i], &idle[i + 1], (IDLE_STATEMENTS - 1 - i) * sizeof(sqlite3_stmt *));
        idle[IDLE_STATEMENTS - 1] = NULL;
        return statement;
    }
    return prepare(table, sql, error);
}

sqlite3_stmt *sql_borrow_built(Table *table, sqlite3_str *sql, Error *error) {
    char *text = host_finish_text(sql, error);
    sqlite3_stmt *statement = text ? sql_borrow(table, text, error) : NULL;
    sqlite3_free(text);
    return statement;
}

/* The most recently used comes first, and the last makes way. */
void sql_give_back(Table *table, sqlite3_stmt *statement) {
    if (!statement) return;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    sqlite3_stmt **idle = table->idle_statements;
    sqlite3_finalize(idle[IDLE_STATEMENTS - 1]);
    memmove(&idle[1], &idle[0], (IDLE_STATEMENTS - 1) * sizeof(sqlite3_stmt *));
    idle[0] = statement;
}

bool sql_run_built(Table *table, sqlite3_str *sql, Error *error) {
    char *text = host_finish_text(sql, error);
    if (text) host_ok(table->db, sqlite3_exec(table->db, text, NULL, NULL, NULL), error);
    sqlite3_free(text);
    return !failed(error);
}

bool sql_run(Table *table, const char *fixed, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sql_expand(table, sql, fixed);
    return sql_run_built(table, sql, error);
}

bool sql_define(Table *table, Defining how, const char *name, const char *columns, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, how == DEFINE_NEW ? "CREATE TABLE " : "CREATE TABLE IF NOT EXISTS ");
    sql_expand(table, sql, name);
    sqlite3_str_appendf(sql, "(id INTEGER PRIMARY KEY, %s)", columns);
    if (how == DEFINE_AFRESH) {
        sqlite3_str_appendall(sql, "; DELETE FROM ");
        sql_expand(table, sql, name);
        /* Without a WHERE it is quicker for many rows, but no interrupt can stop it. */
        if (strstr(columns, "BLOB")) sqlite3_str_appendall(sql, " WHERE id = id");
    }
    return sql_run_built(table, sql, error);
}

void sql_forget_all(Table *table) {
    for (size_t i = 0; i < BUFFER_COUNT(Fixed, &table->fixed_statements); i++)
        sqlite3_finalize(BUFFER_ITEMS(Fixed, &table->fixed_statements)[i].statement);
    buffer_free(&table->fixed_statements);
    for (size_t i = 0; i < IDLE_STATEMENTS; i++) {
        sqlite3_finalize(table->idle_statements[i]);
        table->idle_statements[i] = NULL;
    }
    for (size_t i = 0; i < COUNT_OF(table->insert_sql); i++) {
        sqlite3_free(table->insert_sql[i]);
        table->insert_sql[i] = NULL;
    }
}
