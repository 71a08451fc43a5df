#include "table/store/rows.h"

#include "codes/rowset.h"

#include <string.h>

/* Whether a declared column has a value of its own in the shadow row. */
static bool is_plain(const Declaration *declaration, int column) {
    return !declaration->columns[column].is_vector && column != declaration->rowid_alias;
}

static void append_definition(sqlite3_str *sql, const Column *column) {
    sqlite3_str_appendf(sql, ", \"%w\" %s", column->name, column->type);
    if (!is_binary(column->collation))
        sqlite3_str_appendf(sql, " COLLATE \"%w\"", column->collation);
    if (column->not_null) sqlite3_str_appendall(sql, " NOT NULL");
    if (column->unique) sqlite3_str_appendall(sql, " UNIQUE");
}

bool rows_create(Rows *rows, Error *error) {
    const Declaration *declaration = rows->declaration;
    const char *rowid = declaration_column(declaration, declaration->rowid_alias)->name;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sql_expand(rows->shadows, sql, "CREATE TABLE @rows(");
    sqlite3_str_appendf(sql, "\"%w\" INTEGER PRIMARY KEY", rowid);
    if (declaration->dialect == DIALECT_VEC0) sqlite3_str_appendall(sql, " AUTOINCREMENT");
    for (int i = 0; i < declaration->count; i++)
        if (is_plain(declaration, i)) append_definition(sql, &declaration->columns[i]);
    for (int i = 0; i < declaration->count; i++)
        if (declaration->columns[i].indexed && !declaration->columns[i].unique)
            sqlite3_str_appendf(sql, ", UNIQUE(\"%w\", \"%w\")", declaration->columns[i].name,
                                rowid);
    sqlite3_str_appendall(sql, ")");
    return sql_run_built(rows->shadows, sql, error);
}

static sqlite3_str *append_from(const Rows *rows, sqlite3_str *sql) {
    if (rows->elsewhere)
        sqlite3_str_appendf(sql, " FROM %s t", rows->elsewhere);
    else
        sql_expand(rows->shadows, sql, " FROM @rows t");
    return sql;
}

/* Names are qualified because SQLite takes an unknown one in double quotes for a string. */
sqlite3_str *rows_select(const Rows *rows, uint64_t used) {
    const Declaration *declaration = rows->declaration;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "SELECT rowid");
    for (int i = 0; i < declaration->count && used >> MIN(i, 63); i++) {
        if ((rows->elsewhere || is_plain(declaration, i)) && column_is_used(used, i))
            sqlite3_str_appendf(sql, ", t.\"%w\"", declaration->columns[i].name);
        else
            sqlite3_str_appendall(sql, ", NULL");
    }
    return append_from(rows, sql);
}

sqlite3_str *rows_select_one(const Rows *rows, int column) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "SELECT rowid, t.\"%w\"", rows->declaration->columns[column].name);
    return append_from(rows, sql);
}

bool rows_find(Rows *rows, int column, Value value, int64_t *rowid, Error *error) {
    sqlite3_str *sql = rows_select(rows, 0);
    sqlite3_str_appendf(sql, " WHERE t.\"%w\" = ?",
                        declaration_column(rows->declaration, column)->name);
    sqlite3_stmt *statement = sql_borrow_built(rows->shadows, sql, error);
    bool found =
        statement && value_bind(statement, 1, value, error) && sql_integer(statement, rowid, error);
    sql_give_back(rows->shadows, statement);
    return found;
}

void rows_free(Rows *rows) {
    for (size_t i = 0; i < COUNT_OF(rows->insert_sql); i++) sqlite3_free(rows->insert_sql[i]);
}

/* Writing. Parameter 1 is the rowid, 2 the old rowid, and the declared columns follow. */

enum { FIRST_COLUMN_PARAMETER = 3 };

static bool is_written(const Rows *rows, const RowChange *change, int column) {
    return is_plain(rows->declaration, column) && !sqlite3_value_nochange(change->values[column]);
}

static sqlite3_stmt *borrow_insert(Rows *rows, bool replace, Error *error) {
    char **text = &rows->insert_sql[replace];
    if (!*text) {
        sqlite3_str *sql = sqlite3_str_new(NULL);
        sqlite3_str_appendall(sql, replace ? "REPLACE" : "INSERT");
        sql_expand(rows->shadows, sql, " INTO @rows VALUES (?1");
        for (int i = 0; i < rows->declaration->count; i++)
            if (is_plain(rows->declaration, i))
                sqlite3_str_appendf(sql, ", ?%d", FIRST_COLUMN_PARAMETER + i);
        sqlite3_str_appendall(sql, ")");
        *text = host_finish_text(sql, error);
    }
    return *text ? sql_borrow(rows->shadows, *text, error) : NULL;
}

static bool keeps_rowid(const RowChange *change) {
    return change->exists && is_rowid(change->rowid, change->old_rowid);
}

static sqlite3_stmt *borrow_update(Rows *rows, const RowChange *change, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, change->replace ? "UPDATE OR REPLACE" : "UPDATE");
    sql_expand(rows->shadows, sql, " @rows SET");
    int written = 0;
    for (int i = 0; i < rows->declaration->count; i++)
        if (is_written(rows, change, i))
            sqlite3_str_appendf(sql, "%s \"%w\" = ?%d", written++ ? "," : "",
                                rows->declaration->columns[i].name, FIRST_COLUMN_PARAMETER + i);
    if (!keeps_rowid(change)) sqlite3_str_appendf(sql, "%s rowid = ?1", written++ ? "," : "");
    if (!written) { /* it only has to learn whether the row is still there */
        sqlite3_str_reset(sql);
        sql_expand(rows->shadows, sql, "SELECT 1 FROM @rows");
    }
    sqlite3_str_appendall(sql, " WHERE rowid = ?2");
    return sql_borrow_built(rows->shadows, sql, error);
}

static bool bind_change(Rows *rows, sqlite3_stmt *write, const RowChange *change, Error *error) {
    host_ok(shadows_db(rows->shadows), sqlite3_bind_value(write, 1, change->rowid), error);
    if (change->exists) value_bind(write, 2, INTEGER(change->old_rowid), error);
    for (int i = 0; i < rows->declaration->count; i++) {
        if (!is_written(rows, change, i)) continue;
        int code = sqlite3_bind_value(write, FIRST_COLUMN_PARAMETER + i, change->values[i]);
        host_ok(shadows_db(rows->shadows), code, error);
    }
    return !failed(error);
}

/* Finds the row that has the new value of a column. A comparison converts a value as storing it
 * does, except that only storing rounds an integer for a REAL column. */
static bool find_holder(Rows *rows, const RowChange *change, int column, int64_t *rowid,
                        Error *error) {
    sqlite3_value *given = column == ROWID ? change->rowid : change->values[column];
    Value value;
    if (value_is_null(given)) return false;
    if (column != ROWID && column_has_real_affinity(&rows->declaration->columns[column]) &&
        sqlite3_value_numeric_type(given) == SQLITE_INTEGER)
        return rows_find(rows, column, REAL(sqlite3_value_double(given)), rowid, error);
    return value_borrow(given, &value, error) && rows_find(rows, column, value, rowid, error);
}

/* Whether the change sets a column, or the rowid, that no two rows may share. */
static bool sets_unique(const Rows *rows, const RowChange *change, int column) {
    return column == ROWID
               ? !keeps_rowid(change)
               : rows->declaration->columns[column].unique && is_written(rows, change, column);
}

bool rows_list_clashes(Rows *rows, const RowChange *change, Rowids *rowids, Error *error) {
    int64_t rowid;
    for (int i = ROWID; i < rows->declaration->count && !failed(error); i++)
        if (sets_unique(rows, change, i) && find_holder(rows, change, i, &rowid, error) &&
            (!change->exists || rowid != change->old_rowid))
            array_push(rowids, rowid, error);
    rowids_sort(rowids);
    return !failed(error);
}

/* If an authorizer hides a unique column, or keeps it from changing, clashes are misjudged. */
static bool verify_unique(Rows *rows, const RowChange *change, Error *error) {
    int64_t rowid;
    for (int i = 0; i < rows->declaration->count; i++)
        if (sets_unique(rows, change, i) && !value_is_null(change->values[i]) &&
            !find_holder(rows, change, i, &rowid, error))
            return fail_ignored(error);
    return true;
}

/* "UNIQUE constraint failed: words_rows.word" should name the table that the user knows. */
static void hide_shadow_name(const Rows *rows, Error *error) {
    static const char SUFFIX[] = "_rows";
    char *name = strstr(error->message, ": ");
    if (!name ||
        strncmp(name + 2, rows->shadows->owner->name, strlen(rows->shadows->owner->name)) != 0)
        return;
    char *suffix = name + 2 + strlen(rows->shadows->owner->name);
    if (strncmp(suffix, SUFFIX, strlen(SUFFIX)) == 0)
        memmove(suffix, suffix + strlen(SUFFIX), strlen(suffix) - strlen(SUFFIX) + 1);
}

/* SQLite says only "datatype mismatch". */
static void name_rowid(const Rows *rows, Error *error) {
    const Declaration *declaration = rows->declaration;
    error_clear(error);
    fail_with_code(error, SQLITE_MISMATCH, "datatype mismatch: \"%.60s\" takes only integers",
                   declaration_column(declaration, declaration->rowid_alias)->name);
}

/* Whether the statement met its row. */
static bool run_write(Rows *rows, sqlite3_stmt *write, Error *error) {
    int64_t one;
    if (sqlite3_column_count(write)) return sql_integer(write, &one, error);
    if (sql_finish(write, error)) return sqlite3_changes(shadows_db(rows->shadows)) > 0;
    hide_shadow_name(rows, error);
    if (error->kind == ERROR_HOST && error->host_code == SQLITE_MISMATCH) name_rowid(rows, error);
    return false;
}

bool rows_write(Rows *rows, const RowChange *change, int64_t *rowid, Error *error) {
    sqlite3_stmt *write = change->exists ? borrow_update(rows, change, error)
                                         : borrow_insert(rows, change->replace, error);
    bool written =
        write && bind_change(rows, write, change, error) && run_write(rows, write, error);
    sql_give_back(rows->shadows, write);
    *rowid = keeps_rowid(change) ? change->old_rowid
                                 : sqlite3_last_insert_rowid(shadows_db(rows->shadows));
    if (!written) return false;
    if (change->replace && rows->shadows->owner->verifying && !verify_unique(rows, change, error))
        return false;
    /* A new rowid may be text or a real, which SQLite has converted. */
    return !change->exists || keeps_rowid(change) ||
           find_holder(rows, change, ROWID, rowid, error) || fail_ignored(error);
}

bool rows_delete(Rows *rows, int64_t rowid, Error *error) {
    return sql_execute(rows->shadows, error, "DELETE FROM @rows WHERE rowid = ?", INTEGER(rowid));
}
