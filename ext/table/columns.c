#include "table/columns.h"

#include "search/rowset.h"

#include <string.h>

/* Whether a declared column has a value of its own in the shadow row. */
static bool is_plain(const Declaration *declaration, int column) {
    return column != declaration->vector && column != declaration->rowid_alias;
}

static void append_definition(sqlite3_str *sql, const Column *column) {
    sqlite3_str_appendf(sql, ", \"%w\" %s", column->name, column->type);
    if (!is_binary(column->collation))
        sqlite3_str_appendf(sql, " COLLATE \"%w\"", column->collation);
    if (column->not_null) sqlite3_str_appendall(sql, " NOT NULL");
    if (column->unique) sqlite3_str_appendall(sql, " UNIQUE");
}

bool columns_create(Table *table, Error *error) {
    const Declaration *declaration = &table->declaration;
    const char *rowid = declaration_column(declaration, declaration->rowid_alias)->name;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sql_expand(table, sql, "CREATE TABLE @rows(");
    sqlite3_str_appendf(sql, "\"%w\" INTEGER PRIMARY KEY", rowid);
    for (int i = 0; i < declaration->count; i++)
        if (is_plain(declaration, i)) append_definition(sql, &declaration->columns[i]);
    for (int i = 0; i < declaration->count; i++)
        if (declaration->columns[i].indexed && !declaration->columns[i].unique)
            sqlite3_str_appendf(sql, ", UNIQUE(\"%w\", \"%w\")", declaration->columns[i].name,
                                rowid);
    sqlite3_str_appendall(sql, ")");
    return sql_run_built(table, sql, error);
}

/* Names are qualified because SQLite takes an unknown one in double quotes for a string. */
sqlite3_str *columns_select(const Table *table, uint64_t used) {
    const Declaration *declaration = &table->declaration;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "SELECT rowid");
    for (int i = 0; i < declaration->count && used >> MIN(i, 63); i++) {
        if (is_plain(declaration, i) && column_is_used(used, i))
            sqlite3_str_appendf(sql, ", t.\"%w\"", declaration->columns[i].name);
        else
            sqlite3_str_appendall(sql, ", NULL");
    }
    sql_expand(table, sql, " FROM @rows t");
    return sql;
}

bool columns_find(Table *table, int column, Value value, int64_t *rowid, Error *error) {
    sqlite3_str *sql = columns_select(table, 0);
    sqlite3_str_appendf(sql, " WHERE t.\"%w\" = ?",
                        declaration_column(&table->declaration, column)->name);
    sqlite3_stmt *statement = sql_borrow_built(table, sql, error);
    bool found =
        statement && value_bind(statement, 1, value, error) && sql_integer(statement, rowid, error);
    sql_give_back(table, statement);
    return found;
}

/* Writing. Parameter 1 is the rowid, 2 the old rowid, and the declared columns follow. */

enum { FIRST_COLUMN_PARAMETER = 3 };

static bool is_written(const Table *table, const RowChange *change, int column) {
    return is_plain(&table->declaration, column) && !sqlite3_value_nochange(change->values[column]);
}

static sqlite3_stmt *borrow_insert(Table *table, bool replace, Error *error) {
    char **text = &table->insert_sql[replace];
    if (!*text) {
        sqlite3_str *sql = sqlite3_str_new(NULL);
        sqlite3_str_appendall(sql, replace ? "REPLACE" : "INSERT");
        sql_expand(table, sql, " INTO @rows VALUES (?1");
        for (int i = 0; i < table->declaration.count; i++)
            if (is_plain(&table->declaration, i))
                sqlite3_str_appendf(sql, ", ?%d", FIRST_COLUMN_PARAMETER + i);
        sqlite3_str_appendall(sql, ")");
        *text = host_finish_text(sql, error);
    }
    return *text ? sql_borrow(table, *text, error) : NULL;
}

static bool keeps_rowid(const RowChange *change) {
    return change->exists && is_rowid(change->rowid, change->old_rowid);
}

static sqlite3_stmt *borrow_update(Table *table, const RowChange *change, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, change->replace ? "UPDATE OR REPLACE" : "UPDATE");
    sql_expand(table, sql, " @rows SET");
    int written = 0;
    for (int i = 0; i < table->declaration.count; i++)
        if (is_written(table, change, i))
            sqlite3_str_appendf(sql, "%s \"%w\" = ?%d", written++ ? "," : "",
                                table->declaration.columns[i].name, FIRST_COLUMN_PARAMETER + i);
    if (!keeps_rowid(change)) sqlite3_str_appendf(sql, "%s rowid = ?1", written++ ? "," : "");
    if (!written) { /* it only has to learn whether the row is still there */
        sqlite3_str_reset(sql);
        sql_expand(table, sql, "SELECT 1 FROM @rows");
    }
    sqlite3_str_appendall(sql, " WHERE rowid = ?2");
    return sql_borrow_built(table, sql, error);
}

static bool bind_change(Table *table, sqlite3_stmt *write, const RowChange *change, Error *error) {
    host_ok(table->db, sqlite3_bind_value(write, 1, change->rowid), error);
    if (change->exists) value_bind(write, 2, INTEGER(change->old_rowid), error);
    for (int i = 0; i < table->declaration.count; i++) {
        if (!is_written(table, change, i)) continue;
        int code = sqlite3_bind_value(write, FIRST_COLUMN_PARAMETER + i, change->values[i]);
        host_ok(table->db, code, error);
    }
    return !failed(error);
}

/* SQLite's rule for a declared type. */
static bool has_real_affinity(const Column *column) {
    const char *type = column->type;
    return column->affinity == AFFINITY_NUMERIC && sqlite3_strlike("%INT%", type, 0) != 0 &&
           (sqlite3_strlike("%REAL%", type, 0) == 0 || sqlite3_strlike("%FLOA%", type, 0) == 0 ||
            sqlite3_strlike("%DOUB%", type, 0) == 0);
}

/* Finds the row that has the new value of a column. A comparison converts a value as storing it
 * does, except that only storing rounds an integer for a REAL column. */
static bool find_holder(Table *table, const RowChange *change, int column, int64_t *rowid,
                        Error *error) {
    sqlite3_value *given = column == ROWID ? change->rowid : change->values[column];
    Value value;
    if (value_is_null(given)) return false;
    if (column != ROWID && has_real_affinity(&table->declaration.columns[column]) &&
        sqlite3_value_numeric_type(given) == SQLITE_INTEGER)
        return columns_find(table, column, REAL(sqlite3_value_double(given)), rowid, error);
    return value_borrow(given, &value, error) && columns_find(table, column, value, rowid, error);
}

/* Whether the change sets a column, or the rowid, that no two rows may share. */
static bool sets_unique(const Table *table, const RowChange *change, int column) {
    return column == ROWID
               ? !keeps_rowid(change)
               : table->declaration.columns[column].unique && is_written(table, change, column);
}

bool columns_list_clashes(Table *table, const RowChange *change, Buffer *rowids, Error *error) {
    int64_t rowid;
    for (int i = ROWID; i < table->declaration.count && !failed(error); i++)
        if (sets_unique(table, change, i) && find_holder(table, change, i, &rowid, error) &&
            (!change->exists || rowid != change->old_rowid))
            rowids_add(rowids, rowid, error);
    rowids_sort(rowids);
    return !failed(error);
}

/* If an authorizer hides a unique column, or keeps it from changing, clashes are misjudged. */
static bool verify_unique(Table *table, const RowChange *change, Error *error) {
    int64_t rowid;
    for (int i = 0; i < table->declaration.count; i++)
        if (sets_unique(table, change, i) && !value_is_null(change->values[i]) &&
            !find_holder(table, change, i, &rowid, error))
            return fail_ignored(error);
    return true;
}

/* "UNIQUE constraint failed: words_rows.word" should name the table that the user knows. */
static void hide_shadow_name(const Table *table, Error *error) {
    static const char SUFFIX[] = "_rows";
    char *name = strstr(error->message, ": ");
    if (!name || strncmp(name + 2, table->name, strlen(table->name)) != 0) return;
    char *suffix = name + 2 + strlen(table->name);
    if (strncmp(suffix, SUFFIX, strlen(SUFFIX)) == 0)
        memmove(suffix, suffix + strlen(SUFFIX), strlen(suffix) - strlen(SUFFIX) + 1);
}

/* SQLite says only "datatype mismatch". */
static void name_rowid(const Table *table, Error *error) {
    const Declaration *declaration = &table->declaration;
    error_clear(error);
    fail_with_code(error, SQLITE_MISMATCH, "datatype mismatch: \"%.60s\" takes only integers",
                   declaration_column(declaration, declaration->rowid_alias)->name);
}

/* Whether the statement met its row. */
static bool run_write(Table *table, sqlite3_stmt *write, Error *error) {
    int64_t one;
    if (sqlite3_column_count(write)) return sql_integer(write, &one, error);
    if (sql_finish(write, error)) return sqlite3_changes(table->db) > 0;
    hide_shadow_name(table, error);
    if (error->kind == ERROR_HOST && error->host_code == SQLITE_MISMATCH) name_rowid(table, error);
    return false;
}

bool columns_write(Table *table, const RowChange *change, int64_t *rowid, Error *error) {
    sqlite3_stmt *write = change->exists ? borrow_update(table, change, error)
                                         : borrow_insert(table, change->replace, error);
    bool written =
        write && bind_change(table, write, change, error) && run_write(table, write, error);
    sql_give_back(table, write);
    *rowid = keeps_rowid(change) ? change->old_rowid : sqlite3_last_insert_rowid(table->db);
    if (!written) return false;
    if (change->replace && table->atomic.verifying && !verify_unique(table, change, error))
        return false;
    /* A new rowid may be text or a real, which SQLite has converted. */
    return !change->exists || keeps_rowid(change) ||
           find_holder(table, change, ROWID, rowid, error) || fail_ignored(error);
}

bool columns_delete(Table *table, int64_t rowid, Error *error) {
    return sql_execute(table, error, "DELETE FROM @rows WHERE rowid = ?", INTEGER(rowid));
}
