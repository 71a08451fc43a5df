/* The methods that differ from those of vecsim's own module. */
#include "table/vec0/module.h"

#include "table/commands.h"
#include "table/module.h"
#include "table/query/plan.h"
#include "table/vec0/guard.h"
#include "table/vec0/integrity.h"
#include "table/vec0/layout.h"
#include "table/vec0/metadata.h"
#include "table/vec0/migrate.h"

#include <pthread.h>

static const sqlite3_module *const INHERITED = &TABLE_MODULE.methods;

static int report(Table *table, const Error *error) {
    return host_fail_method(&table->base.zErrMsg, table->owner.name, error);
}

/* Opening and closing */

static int on_disconnect(sqlite3_vtab *base) {
    Reader *reader = reader_of((Table *)base);
    if (reader) reader_detach(reader);
    reader_free(reader);
    return INHERITED->xDisconnect(base);
}

/* SQLite connects afresh when the format changes, as that renames tables. */
static void choose_format(Table *table, const Arguments *arguments, Error *error) {
    if (!layout_is_present(&table->owner, false, error)) return;
    Reader *reader = reader_new(table, arguments->fields.items, false, error);
    if (reader) reader_attach(reader);
}

static int open_table(sqlite3 *db, void *connection, bool create, int count,
                      const char *const *given, sqlite3_vtab **out, char **message) {
    Error error = {0};
    Arguments arguments;
    sqlite3_vtab *base = NULL;
    int code = SQLITE_OK;
    if (arguments_translate(&arguments, count, given, &error))
        code = (create ? INHERITED->xCreate : INHERITED->xConnect)(
            db, connection, (int)arguments.texts.count, (const char *const *)arguments.texts.items,
            &base, message);
    if (base && create) guard_create(&((Table *)base)->shadows, given[2], &error);
    if (base && !create) choose_format((Table *)base, &arguments, &error);
    arguments_free(&arguments);
    if (base && failed(&error)) on_disconnect(base);
    if (failed(&error)) return host_fail_method(message, "vec0", &error);
    *out = base;
    return code;
}

static int on_create(sqlite3 *db, void *connection, int count, const char *const *arguments,
                     sqlite3_vtab **out, char **message) {
    return open_table(db, connection, true, count, arguments, out, message);
}

static int on_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                      sqlite3_vtab **out, char **message) {
    return open_table(db, connection, false, count, arguments, out, message);
}

/* The schema */

static int on_destroy(sqlite3_vtab *base) {
    Table *table = (Table *)base;
    Reader *reader = reader_of(table);
    Error error = {0};
    if (reader) {
        reader_forget(reader);
        return layout_drop(&table->shadows, false, &error) ? on_disconnect(base)
                                                           : report(table, &error);
    }
    if (layout_is_present(&table->owner, true, &error)) layout_drop(&table->shadows, true, &error);
    return !failed(&error) && guard_drop(&table->shadows, table->owner.name, &error)
               ? INHERITED->xDestroy(base)
               : report(table, &error);
}

static int on_rename(sqlite3_vtab *base, const char *name) {
    Table *table = (Table *)base;
    Shadows *shadows = &table->shadows;
    Error error = {0};
    if (reader_of(table)) {
        layout_rename(shadows, false, name, &error);
        return report(table, &error);
    }
    if (layout_is_present(&table->owner, true, &error)) layout_rename(shadows, true, name, &error);
    return !failed(&error) && guard_drop(shadows, table->owner.name, &error) &&
                   guard_create(shadows, name, &error)
               ? INHERITED->xRename(base, name)
               : report(table, &error);
}

static int is_shadow(const char *suffix) {
    return layout_has_suffix(suffix) || INHERITED->xShadowName(suffix);
}

/* Reading */

static int on_open(sqlite3_vtab *base, sqlite3_vtab_cursor **out) {
    Reader *reader = reader_of((Table *)base);
    Error error;
    error_clear(&error);
    if (reader && !reader_check_known(reader, &error)) return report((Table *)base, &error);
    int code = INHERITED->xOpen(base, out);
    if (reader && code == SQLITE_OK) reader->cursors++;
    return code;
}

static int on_close(sqlite3_vtab_cursor *cursor) {
    Reader *reader = reader_of((Table *)cursor->pVtab);
    if (reader) reader->cursors--;
    return INHERITED->xClose(cursor);
}

/* Without a query, sqlite-vec's distance and k are NULL, as a scan gives them. */
static int on_filter(sqlite3_vtab_cursor *cursor, int refusal, const char *plan, int count,
                     sqlite3_value **arguments) {
    return INHERITED->xFilter(cursor, refusal == REFUSAL_NO_QUERY ? REFUSAL_NONE : refusal, plan,
                              count, arguments);
}

static int on_integrity(sqlite3_vtab *base, const char *schema, const char *name, int flags,
                        char **finding) {
    Reader *reader = reader_of((Table *)base);
    if (!reader) return TABLE_MODULE.MODULE_INTEGRITY(base, schema, name, flags, finding);
    Error error = {0};
    reader_check_integrity(reader, &error);
    return module_report_finding(finding, name, &error);
}

/* Writing */

static void refuse_write(const Table *table, Error *error) {
    const char *name = table->owner.name;
    const char *column = declaration_hidden_column(&table->declaration, name, HIDDEN_SELF);
    char *command = sqlite3_mprintf("INSERT INTO \"%w\"(\"%w\") VALUES ('migrate')", name, column);
    if (!command) fail_memory(error);
    fail(error, ERROR_INPUT,
         "this table is in sqlite-vec's format, which vecsim only reads. Convert it, after which "
         "sqlite-vec cannot read it, with: %s",
         command ? command : "");
    sqlite3_free(command);
}

/* Migrating a table again does nothing, so that an application can ask for it at every start. */
static int on_update(sqlite3_vtab *base, int count, sqlite3_value **arguments,
                     sqlite3_int64 *rowid) {
    Table *table = (Table *)base;
    Reader *reader = reader_of(table);
    Error error;
    error_clear(&error);
    bool migrates = command_is(&table->declaration, count, arguments, "migrate", &error);
    if (!reader && !migrates && !failed(&error))
        return INHERITED->xUpdate(base, count, arguments, rowid);
    *rowid = sqlite3_last_insert_rowid(table->owner.db);
    if (reader && migrates)
        migrate(reader, &error);
    else if (reader && command_is(&table->declaration, count, arguments, "integrity-check", &error))
        reader_check_integrity(reader, &error);
    else if (reader)
        refuse_write(table, &error);
    sqlite3_set_last_insert_rowid(table->owner.db, *rowid);
    return report(table, &error);
}

static Module module;

static void derive_module(void) {
    module = TABLE_MODULE;
    module.methods.xCreate = on_create;
    module.methods.xConnect = on_connect;
    module.methods.xDisconnect = on_disconnect;
    module.methods.xDestroy = on_destroy;
    module.methods.xRename = on_rename;
    module.methods.xShadowName = is_shadow;
    module.methods.xOpen = on_open;
    module.methods.xClose = on_close;
    module.methods.xFilter = on_filter;
    module.methods.xUpdate = on_update;
    module.MODULE_INTEGRITY = on_integrity;
}

int vec0_register(sqlite3 *db) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, derive_module);
    int code = functions_register(db, METADATA_FUNCTIONS, NULL);
    if (code != SQLITE_OK) return code;
    Connection *connection = allocate(1, sizeof *connection, &(Error){0});
    if (!connection) return SQLITE_NOMEM;
    connection->dialect = DIALECT_VEC0;
    return sqlite3_create_module_v2(db, "vec0", &module.methods, connection, deallocate);
}
