/* The methods of the virtual table, each of which hands its work to one other file. */
#include "table/module.h"

#include "table/atomic.h"
#include "table/commands.h"
#include "table/cursor.h"
#include "table/integrity.h"
#include "table/model.h"
#include "table/registry.h"
#include "table/transaction.h"
#include "table/write.h"

#include <string.h>

static int report(Table *table, const Error *error) {
    return host_fail_method(&table->base.zErrMsg, table->owner.name, error);
}

static int on_disconnect(sqlite3_vtab *base) {
    registry_remove((Table *)base);
    table_free((Table *)base);
    return SQLITE_OK;
}

/* Here and below, the application must not see the rowids of shadow rows as its last insert. */
static int open_table(sqlite3 *db, Connection *connection, bool create, int count,
                      const char *const *arguments, sqlite3_vtab **out, char **message) {
    Error error = {0};
    int64_t last_rowid = sqlite3_last_insert_rowid(db);
    Table *table = table_open(db, connection, count, arguments, &error);
    if (table && (!create || table_create(table, &error))) {
        registry_add(table);
        *out = &table->base;
    } else if (table) {
        table_free(table);
    }
    sqlite3_set_last_insert_rowid(db, last_rowid);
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
    return table_drop(table, &error) ? on_disconnect(base) : report(table, &error);
}

static int on_sync(sqlite3_vtab *base) {
    Table *table = (Table *)base;
    Error error;
    error_clear(&error);
    int64_t last_rowid = sqlite3_last_insert_rowid(table->owner.db);
    transaction_commit(table, &error);
    sqlite3_set_last_insert_rowid(table->owner.db, last_rowid);
    return report(table, &error);
}

/* SQLite connects afresh under the new name, so this is the last chance for upkeep. */
static int on_rename(sqlite3_vtab *base, const char *name) {
    Table *table = (Table *)base;
    Error error = {0};
    if (!declaration_check_name(&table->declaration, name, &error)) return report(table, &error);
    int code = on_sync(base);
    if (code != SQLITE_OK) return code;
    table_rename(table, name, &error);
    return report(table, &error);
}

static int on_begin(sqlite3_vtab *base) {
    transaction_begin((Table *)base);
    return SQLITE_OK;
}

static int on_rollback_to(sqlite3_vtab *base, int savepoint) {
    transaction_roll_back((Table *)base, savepoint);
    return SQLITE_OK;
}

static int on_rollback(sqlite3_vtab *base) {
    return on_rollback_to(base, -1);
}

static int on_savepoint(sqlite3_vtab *base, int savepoint) {
    atomic_note_savepoint(&((Table *)base)->transaction, savepoint);
    return SQLITE_OK;
}

static int on_update(sqlite3_vtab *base, int count, sqlite3_value **arguments,
                     sqlite3_int64 *rowid) {
    Table *table = (Table *)base;
    int code;
    if (atomic_resume(table->connection, &code)) return code;
    Error error;
    error_clear(&error);
    int64_t last_rowid = sqlite3_last_insert_rowid(table->owner.db), written = last_rowid;
    table->connection->changes++;
    if (is_command(&table->declaration, count, arguments))
        command_run(table, arguments, &error);
    else if (table_refuse_null_model(table, count, arguments, &error))
        write_row(table, count, arguments, &written, &error);
    sqlite3_set_last_insert_rowid(table->owner.db, last_rowid);
    *rowid = written;
    if (error.kind != ERROR_HOST || (error.host_code & 0xFF) != SQLITE_CONSTRAINT)
        return report(table, &error);
    return host_fail_method(&table->base.zErrMsg, NULL, &error); /* it names the table already */
}

static int on_best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
    Table *table = (Table *)base;
    Error error;
    error_clear(&error);
    int code = planner_best_index(&table->planner, info, &error);
    return failed(&error) ? report(table, &error) : code;
}

static void check_match(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    if (value_is_matched(arguments[1]))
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
    return is_shadow_suffix(suffix);
}

int module_report_finding(char **finding, const char *name, const Error *error) {
    int code = host_fail_method(finding, name, error);
    return (code == SQLITE_CORRUPT_VTAB || code == SQLITE_ERROR) && *finding ? SQLITE_OK : code;
}

static int on_integrity(sqlite3_vtab *base, const char *schema, const char *name, int flags,
                        char **finding) {
    (void)schema, (void)flags;
    Error error = {0};
    integrity_check((Table *)base, &error);
    return module_report_finding(finding, name, &error);
}

const Module TABLE_MODULE = {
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
        },
    .MODULE_INTEGRITY = on_integrity,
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
    Connection *connection = allocate(1, sizeof *connection, &(Error){0});
    return connection ? sqlite3_create_module_v2(db, "vecsim", &TABLE_MODULE.methods, connection,
                                                 deallocate)
                      : SQLITE_NOMEM;
}
