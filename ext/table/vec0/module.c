/* The methods that differ from those of vecsim's own module. */
#include "table/vec0/module.h"

#include "table/module.h"
#include "table/query/plan.h"
#include "table/table.h"
#include "table/vec0/arguments.h"
#include "table/vec0/guard.h"

#include <pthread.h>

static const sqlite3_module *const INHERITED = &TABLE_MODULE.methods;

static int open_table(sqlite3 *db, void *connection, bool create, int count,
                      const char *const *given, sqlite3_vtab **out, char **message) {
    Error error = {0};
    Arguments arguments;
    int code = !arguments_translate(&arguments, count, given, &error)
                   ? host_fail_method(message, "vec0", &error)
                   : (create ? INHERITED->xCreate : INHERITED->xConnect)(
                         db, connection, (int)arguments.texts.count,
                         (const char *const *)arguments.texts.items, out, message);
    arguments_free(&arguments);
    return code;
}

static int on_create(sqlite3 *db, void *connection, int count, const char *const *arguments,
                     sqlite3_vtab **out, char **message) {
    int code = open_table(db, connection, true, count, arguments, out, message);
    Error error = {0};
    if (code != SQLITE_OK || guard_create(&((Table *)*out)->shadows, arguments[2], &error))
        return code;
    INHERITED->xDisconnect(*out);
    *out = NULL;
    return host_fail_method(message, "vec0", &error);
}

static int on_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                      sqlite3_vtab **out, char **message) {
    return open_table(db, connection, false, count, arguments, out, message);
}

static int report(Table *table, const Error *error) {
    return host_fail_method(&table->base.zErrMsg, table->owner.name, error);
}

static int on_destroy(sqlite3_vtab *base) {
    Table *table = (Table *)base;
    Error error = {0};
    return guard_drop(&table->shadows, table->owner.name, &error) ? INHERITED->xDestroy(base)
                                                                  : report(table, &error);
}

static int on_rename(sqlite3_vtab *base, const char *name) {
    Table *table = (Table *)base;
    Error error = {0};
    return guard_drop(&table->shadows, table->owner.name, &error) &&
                   guard_create(&table->shadows, name, &error)
               ? INHERITED->xRename(base, name)
               : report(table, &error);
}

/* Without a query, sqlite-vec's distance and k are NULL, as a scan gives them. */
static int on_filter(sqlite3_vtab_cursor *cursor, int refusal, const char *plan, int count,
                     sqlite3_value **arguments) {
    return INHERITED->xFilter(cursor, refusal == REFUSAL_NO_QUERY ? REFUSAL_NONE : refusal, plan,
                              count, arguments);
}

static Module module;

static void derive_module(void) {
    module = TABLE_MODULE;
    module.methods.xCreate = on_create;
    module.methods.xConnect = on_connect;
    module.methods.xDestroy = on_destroy;
    module.methods.xRename = on_rename;
    module.methods.xFilter = on_filter;
}

int vec0_register(sqlite3 *db) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, derive_module);
    Connection *connection = allocate(1, sizeof *connection, &(Error){0});
    if (!connection) return SQLITE_NOMEM;
    connection->dialect = DIALECT_VEC0;
    return sqlite3_create_module_v2(db, "vec0", &module.methods, connection, deallocate);
}
