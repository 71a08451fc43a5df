/* A table's life: creating, connecting, renaming and dropping it, and its part in transactions. */
#include "table/module.h"

#include "table/atomic.h"
#include "table/check.h"
#include "table/columns.h"
#include "table/commit.h"
#include "table/cursor.h"
#include "table/planner.h"
#include "table/registry.h"
#include "table/snapshot.h"
#include "table/vectors.h"
#include "table/write.h"

#include <string.h>

/* Format 1 lacks the last. */
static const char *const SHADOWS[] = {"state",   "rows",  "vectors", "rests", "chunks",
                                      "centres", "codes", "changes", "homes", "vecstate"};

static int report(Table *table, const Error *error) {
    return host_fail_method(&table->base.zErrMsg, table->name, error);
}

static int on_disconnect(sqlite3_vtab *base) {
    Table *table = (Table *)base;
    registry_remove(table);
    planner_free(table);
    cache_forget_owner(table);
    sql_forget_all(table);
    declaration_free(&table->declaration);
    buffer_free(&table->centre);
    buffer_free(&table->unerased);
    buffer_free(&table->stored);
    buffer_free(&table->widened);
    sqlite3_free(table->base.zErrMsg);
    sqlite3_free(table->schema);
    sqlite3_free(table->name);
    free(table);
    return SQLITE_OK;
}

static bool declare(Table *table, int count, const char *const *arguments, Error *error) {
    table->schema = sqlite3_mprintf("%s", arguments[1]);
    table->name = sqlite3_mprintf("%s", arguments[2]);
    if (!table->schema || !table->name) return fail_memory(error);
    if (!declaration_parse(&table->declaration, count - 3, arguments + 3, error) ||
        !declaration_check_name(&table->declaration, table->name, error))
        return false;
    registry_add(table);
    char *schema = declaration_schema(&table->declaration, table->name, error);
    bool ok = schema && host_ok(table->db, sqlite3_declare_vtab(table->db, schema), error);
    sqlite3_free(schema);
    sqlite3_vtab_config(table->db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    sqlite3_vtab_config(table->db, SQLITE_VTAB_INNOCUOUS);
    return ok;
}

static bool create_shadows(Table *table, Error *error) {
    int64_t last_rowid = sqlite3_last_insert_rowid(table->db);
    bool ok = state_create(table, error) && columns_create(table, error) &&
              vectors_create(table, error) && chunks_define(table, DEFINE_NEW, error);
    sqlite3_set_last_insert_rowid(table->db, last_rowid);
    return ok;
}

static int open_table(sqlite3 *db, Connection *connection, bool create, int count,
                      const char *const *arguments, sqlite3_vtab **out, char **message) {
    Error error = {0};
    Table *table = allocate(1, sizeof *table, &error);
    if (table) {
        table->db = db;
        table->connection = connection;
        if (declare(table, count, arguments, &error) && (!create || create_shadows(table, &error)))
            *out = &table->base;
        else
            on_disconnect(&table->base);
    }
    return host_fail_method(message, "vecsim", &error);
}

static int on_create(sqlite3 *db, void *connection, int count, const char *const *arguments,
                     sqlite3_vtab **out, char **message) {
    return open_table(db, connection, true, count, arguments, out, message);
}

static int on_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                      sqlite3_vtab **out, char **message) {
    return open_table(db, connection, false, count, arguments, out, message);
}

static int on_destroy(sqlite3_vtab *base) {
    Table *table = (Table *)base;
    Error error = {0};
    snapshot_forget(table);
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (size_t i = 0; i < COUNT_OF(SHADOWS); i++)
        sqlite3_str_appendf(sql, "DROP TABLE IF EXISTS \"%w\".\"%w_%s\";", table->schema,
                            table->name, SHADOWS[i]);
    return sql_run_built(table, sql, &error) ? on_disconnect(base) : report(table, &error);
}

/* The application must not see the rowids of shadow rows. */
static int on_sync(sqlite3_vtab *base) {
    Table *table = (Table *)base;
    Error error;
    error_clear(&error);
    int64_t last_rowid = sqlite3_last_insert_rowid(table->db);
    commit_prepare(table, &error);
    sqlite3_set_last_insert_rowid(table->db, last_rowid);
    return report(table, &error);
}

/* SQLite connects afresh under the new name, so this is the last chance for upkeep. */
static int on_rename(sqlite3_vtab *base, const char *name) {
    Table *table = (Table *)base;
    Error error = {0};
    State state;
    if (!declaration_check_name(&table->declaration, name, &error) ||
        !state_read(table, &state, &error))
        return report(table, &error);
    int code = on_sync(base);
    if (code != SQLITE_OK) return code;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (size_t i = 0; i < COUNT_OF(SHADOWS) - (state.version == 1); i++)
        sqlite3_str_appendf(sql, "ALTER TABLE \"%w\".\"%w_%s\" RENAME TO \"%w_%s\";", table->schema,
                            table->name, SHADOWS[i], name, SHADOWS[i]);
    sql_run_built(table, sql, &error);
    return report(table, &error);
}

static int on_begin(sqlite3_vtab *base) {
    Table *table = (Table *)base;
    table->identity = 0;
    table->writes = table->unerased.size = 0;
    table->format_checked = table->upgraded = false;
    atomic_note_rollback(table, -1);
    return SQLITE_OK;
}

static int on_rollback_to(sqlite3_vtab *base, int savepoint) {
    Table *table = (Table *)base;
    table->connection->changes++;
    table->format_checked = false;
    atomic_note_rollback(table, savepoint);
    return SQLITE_OK;
}

static int on_rollback(sqlite3_vtab *base) {
    return on_rollback_to(base, -1);
}

static int on_savepoint(sqlite3_vtab *base, int savepoint) {
    atomic_note_savepoint((Table *)base, savepoint);
    return SQLITE_OK;
}

static int on_update(sqlite3_vtab *base, int count, sqlite3_value **arguments,
                     sqlite3_int64 *rowid) {
    Table *table = (Table *)base;
    int code;
    if (atomic_resume(table->connection, &code)) return code;
    Error error;
    error_clear(&error);
    int64_t last_rowid = sqlite3_last_insert_rowid(table->db), written = last_rowid;
    table->connection->changes++;
    write_row(table, count, arguments, &written, &error);
    sqlite3_set_last_insert_rowid(table->db, last_rowid);
    *rowid = written;
    if (error.kind != ERROR_HOST || (error.host_code & 0xFF) != SQLITE_CONSTRAINT)
        return report(table, &error);
    return host_fail_method(&table->base.zErrMsg, NULL, &error); /* it names the table already */
}

static int on_best_index(sqlite3_vtab *table, sqlite3_index_info *info) {
    return planner_best_index((Table *)table, info);
}

static void check_match(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    if (sqlite3_value_subtype(arguments[1]) == MATCHED)
        sqlite3_result_int(context, true);
    else
        sqlite3_result_error(context, "vecsim cannot answer this MATCH: " MATCH_ADVICE, -1);
}

static int on_find_function(sqlite3_vtab *table, int count, const char *name,
                            void (**function)(sqlite3_context *, int, sqlite3_value **),
                            void **data) {
    (void)table, (void)data;
    *function = check_match;
    return count == 2 && sqlite3_stricmp(name, "match") == 0;
}

static int is_shadow(const char *suffix) {
    for (size_t i = 0; i < COUNT_OF(SHADOWS); i++)
        if (sqlite3_stricmp(suffix, SHADOWS[i]) == 0) return true;
    return false;
}

/* Damage is a finding for PRAGMA integrity_check, not a failure of it. */
static int on_integrity(sqlite3_vtab *base, const char *schema, const char *name, int flags,
                        char **finding) {
    (void)schema, (void)flags;
    Error error = {0};
    check_integrity((Table *)base, &error);
    int code = host_fail_method(finding, name, &error);
    return (code == SQLITE_CORRUPT_VTAB || code == SQLITE_ERROR) && *finding ? SQLITE_OK : code;
}

/* xIntegrity came with SQLite 3.44, and follows the last member that older headers have. */
static const struct {
    sqlite3_module methods;
#if SQLITE_VERSION_NUMBER < 3044000
    int (*xIntegrity)(sqlite3_vtab *, const char *, const char *, int, char **);
#endif
} MODULE = {
    .methods =
        {
            .iVersion = 4,
            .xCreate = on_create,
            .xConnect = on_connect,
            .xBestIndex = on_best_index,
            .xDisconnect = on_disconnect,
            .xDestroy = on_destroy,
            .xOpen = cursor_open,
            .xClose = cursor_close,
            .xFilter = cursor_filter,
            .xNext = cursor_next,
            .xEof = cursor_eof,
            .xColumn = cursor_column,
            .xRowid = cursor_rowid,
            .xUpdate = on_update,
            .xBegin = on_begin,
            .xSync = on_sync,
            .xRollback = on_rollback,
            .xSavepoint = on_savepoint,
            .xRollbackTo = on_rollback_to,
            .xFindFunction = on_find_function,
            .xRename = on_rename,
            .xShadowName = is_shadow,
#if SQLITE_VERSION_NUMBER >= 3044000
            .xIntegrity = on_integrity,
#endif
        },
#if SQLITE_VERSION_NUMBER < 3044000
    .xIntegrity = on_integrity,
#endif
};

static void refuse_match(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count, (void)arguments;
    sqlite3_result_error(context, "unable to use function MATCH in the requested context", -1);
}

/* SQLite's own match() does nothing but fail, yet is not INNOCUOUS, which bars MATCH from views and
 * triggers when trusted_schema is off. This replaces it, unless the application has, or a statement
 * is running. The empty statement clears the error, which would make sqlite3_open fail. */
static void make_match_innocuous(sqlite3 *db) {
    if (sqlite3_exec(db, "SELECT match(NULL, NULL)", NULL, NULL, NULL) == SQLITE_ERROR &&
        strstr(sqlite3_errmsg(db), "in the requested context"))
        sqlite3_create_function(db, "match", 2, SQLITE_UTF8 | SQLITE_INNOCUOUS, NULL, refuse_match,
                                NULL, NULL);
    sqlite3_exec(db, "", NULL, NULL, NULL);
}

int module_register(sqlite3 *db) {
    make_match_innocuous(db);
    int code = rows_register(db, &VECSIM_VALUES);
    if (code != SQLITE_OK) return code;
    Connection *connection = calloc(1, sizeof *connection);
    return connection ? sqlite3_create_module_v2(db, "vecsim", &MODULE.methods, connection, free)
                      : SQLITE_NOMEM;
}
