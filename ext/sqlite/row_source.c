#include "sqlite/row_source.h"

#include <string.h>

typedef struct {
    sqlite3_vtab base;
    sqlite3 *db;
    const RowSource *source;
} RowTable;

typedef struct {
    sqlite3_vtab_cursor base;
    const RowSource *source;
    sqlite3_value *arguments[MAX_ROW_ARGUMENTS];
    bool opened, has_row;
    int64_t rowid;
    max_align_t state[];
} RowCursor;

static int rows_connect(sqlite3 *db, void *pointer, int count, const char *const *arguments,
                        sqlite3_vtab **out, char **message) {
    (void)count, (void)arguments, (void)message;
    const RowSource *source = pointer;
    int code = sqlite3_declare_vtab(db, source->schema);
    if (code != SQLITE_OK) return code;
    sqlite3_vtab_config(db, source->direct_only ? SQLITE_VTAB_DIRECTONLY : SQLITE_VTAB_INNOCUOUS);
    RowTable *table = allocate(1, sizeof *table, &(Error){0});
    if (!table) return SQLITE_NOMEM;
    *table = (RowTable){.db = db, .source = source};
    *out = &table->base;
    return SQLITE_OK;
}

static int rows_disconnect(sqlite3_vtab *table) {
    deallocate(table);
    return SQLITE_OK;
}

/* The constraint that gives a column its value, preferring a usable one, or -1. */
static int find_argument(const sqlite3_index_info *info, int column) {
    int found = -1;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        if (constraint->iColumn != column || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
        if (constraint->usable) return i;
        found = i;
    }
    return found;
}

/* The prices keep a whole run out of inner loops, and make it the choice past 1,000 look-ups. */
static void plan_look_up(sqlite3_index_info *info, int given) {
    int at = find_argument(info, 0);
    info->idxNum = at >= 0 && info->aConstraint[at].usable &&
                   sqlite3_stricmp(sqlite3_vtab_collation(info, at), "BINARY") == 0;
    if (info->idxNum) info->aConstraintUsage[at].argvIndex = given + 1;
    info->estimatedCost = info->idxNum ? 1e6 : 1e9;
    info->estimatedRows = info->idxNum ? 10 : 10000;
}

/* A missing argument is reported by xFilter, because SQLite also asks about plans that it will not
 * run, such as each side of an OR alone. */
static int rows_best_index(sqlite3_vtab *table, sqlite3_index_info *info) {
    const RowSource *source = ((RowTable *)table)->source;
    int given = 0;
    for (int at;
         given < source->most && (at = find_argument(info, source->columns + given)) >= 0;) {
        if (!info->aConstraint[at].usable) return SQLITE_CONSTRAINT;
        info->aConstraintUsage[at] = (struct sqlite3_index_constraint_usage){++given, true};
    }
    info->estimatedCost = given < source->least ? 1e99 : 1000;
    info->estimatedRows = 1000;
    if (source->looks_up && given >= source->least) plan_look_up(info, given);
    return SQLITE_OK;
}

static int rows_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out) {
    const RowSource *source = ((RowTable *)table)->source;
    RowCursor *cursor = allocate(1, sizeof *cursor + source->state_size, &(Error){0});
    if (!cursor) return SQLITE_NOMEM;
    cursor->source = source;
    *out = &cursor->base;
    return SQLITE_OK;
}

static void reset(RowCursor *cursor) {
    if (cursor->opened && cursor->source->close) cursor->source->close(cursor->state);
    memset(cursor->state, 0, cursor->source->state_size);
    for (int i = 0; i < MAX_ROW_ARGUMENTS; i++) sqlite3_value_free(cursor->arguments[i]);
    *cursor = (RowCursor){.base = cursor->base, .source = cursor->source};
}

static int rows_close(sqlite3_vtab_cursor *cursor) {
    reset((RowCursor *)cursor);
    deallocate(cursor);
    return SQLITE_OK;
}

static int report(RowCursor *cursor, const Error *error) {
    return host_fail_method(&cursor->base.pVtab->zErrMsg, cursor->source->name, error);
}

static int rows_next(sqlite3_vtab_cursor *base) {
    RowCursor *cursor = (RowCursor *)base;
    Error error;
    error_clear(&error);
    cursor->has_row = cursor->source->next(cursor->state, &error);
    cursor->rowid++;
    return report(cursor, &error);
}

static bool start(RowCursor *cursor, int count, sqlite3_value **arguments, bool looks_up,
                  Error *error) {
    const RowSource *source = cursor->source;
    if (count < source->least && source->least > 1)
        return fail(error, ERROR_INPUT, "needs %d arguments", source->least);
    if (count < source->least)
        return fail(error, ERROR_INPUT, "needs an argument, as in FROM %s(...)", source->name);
    if (value_is_null(arguments[0]) && !source->takes_pointer) return false;
    sqlite3_value *given[MAX_ROW_ARGUMENTS] = {arguments[0]};
    for (int i = source->copies_first; i < count; i++) {
        int place = looks_up && i == count - 1 ? source->most : i;
        given[place] = cursor->arguments[place] = sqlite3_value_dup(arguments[i]);
        if (!given[place]) return fail_memory(error);
    }
    cursor->opened = true;
    sqlite3 *db = ((RowTable *)cursor->base.pVtab)->db;
    return source->open(cursor->state, db, given, error);
}

static int rows_filter(sqlite3_vtab_cursor *base, int number, const char *plan, int count,
                       sqlite3_value **arguments) {
    (void)plan;
    RowCursor *cursor = (RowCursor *)base;
    Error error;
    error_clear(&error);
    reset(cursor);
    return start(cursor, count, arguments, number, &error) ? rows_next(base)
                                                           : report(cursor, &error);
}

static int rows_eof(sqlite3_vtab_cursor *cursor) {
    return !((RowCursor *)cursor)->has_row;
}

static int rows_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    RowCursor *cursor = (RowCursor *)base;
    int argument = column - cursor->source->columns;
    if (argument < cursor->source->copies_first)
        cursor->source->column(cursor->state, context, column);
    else if (cursor->arguments[argument])
        sqlite3_result_value(context, cursor->arguments[argument]);
    return SQLITE_OK;
}

static int rows_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid) {
    *rowid = ((RowCursor *)cursor)->rowid - ((RowCursor *)cursor)->source->counts_from_zero;
    return SQLITE_OK;
}

int rows_register(sqlite3 *db, const RowSource *source) {
    static const sqlite3_module module = {
        .xConnect = rows_connect,
        .xDisconnect = rows_disconnect,
        .xBestIndex = rows_best_index,
        .xOpen = rows_open,
        .xClose = rows_close,
        .xFilter = rows_filter,
        .xNext = rows_next,
        .xEof = rows_eof,
        .xColumn = rows_column,
        .xRowid = rows_rowid,
    };
    return sqlite3_create_module(db, source->name, &module, (void *)source);
}
