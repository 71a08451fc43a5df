/* SQLite does not tell a function which view or trigger calls it. So this file reads the SQL of the
 * running statements and of each schema, and lists every place that the call could come from. The
 * list may be too long but never too short, and a table is returned only if all the places mean it.
 * With one database there is nothing to decide, and no SQL is read. */
#include "table/scope.h"

#include "base/text.h"
#include "table/registry.h"
#include "table/schema/lexer.h"

/* Databases are numbered as by sqlite3_db_name. */
enum { ANYWHERE = -2, NOWHERE = -1, MAIN = 0, TEMP = 1, FIRST_ATTACHED = 2 };

typedef struct {
    int database;
    const char *table;
} Location;

typedef struct {
    sqlite3 *db;
    const char *function, *name;
    char *application_sql; /* of the running statements, and of the temporary schema */
    Error *error;
} Scope;

/* Looking a name up */

static bool has_table(const Scope *scope, const char *schema, const char *table) {
    int code =
        sqlite3_table_column_metadata(scope->db, schema, table, NULL, NULL, NULL, NULL, NULL, NULL);
    return code != SQLITE_ERROR && host_ok(scope->db, code, scope->error);
}

const char *after_qualifier(const char *name, const char *schema) {
    size_t length = strlen(schema);
    bool qualified = sqlite3_strnicmp(name, schema, (int)length) == 0 && name[length] == '.';
    return qualified ? name + length + 1 : NULL;
}

static Location locate_as(const Scope *scope, int within, bool qualified) {
    for (int i = 0; sqlite3_db_name(scope->db, i); i++) {
        int database = i == 0 ? TEMP : i == 1 ? MAIN : i;
        if (within != ANYWHERE && within != database) continue;
        const char *schema = sqlite3_db_name(scope->db, database), *table = scope->name;
        if (qualified && !(table = after_qualifier(table, schema))) continue;
        if (has_table(scope, schema, table)) return (Location){database, table};
    }
    return (Location){NOWHERE, NULL};
}

/* Searches one database or, in SQLite's order, all. A table's own name may contain a dot, so the
 * whole name is tried first. */
static Location locate(const Scope *scope, int within) {
    Location whole = locate_as(scope, within, false);
    return whole.database == NOWHERE ? locate_as(scope, within, true) : whole;
}

/* What the name means to a view or trigger that is stored in this database. */
static Location locate_from(const Scope *scope, int database) {
    Location own = locate(scope, database);
    int trusted = false;
    sqlite3_db_config(scope->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, -1, &trusted);
    return own.database == NOWHERE && database == MAIN && trusted ? locate(scope, ANYWHERE) : own;
}

/* Reading SQL. Strings and comments are searched too, which can only add to what is found. */

static bool is_name_byte(char c) {
    return is_digit(c) || c == '_' || (is_letter(c) && !(c & 0x80));
}

/* The end of the next place where `word` stands alone, in any case, or NULL. */
static const char *find_word(const char *sql, const char *word) {
    size_t length = strlen(word);
    for (const char *at = sql; *at; at++)
        if ((*at | 0x20) == (*word | 0x20) && (at == sql || !is_name_byte(at[-1])) &&
            sqlite3_strnicmp(at, word, (int)length) == 0 && !is_name_byte(at[length]))
            return at + length;
    return NULL;
}

/* A name that is empty, or has a quote in it, is spelt otherwise in SQL. */
static bool may_mention(const char *sql, const char *name) {
    return !*name || strpbrk(name, "\"'`") || find_word(sql, name);
}

/* Whether the text after a function's name is plainly a call for some other table. */
static bool names_another_table(const Scope *scope, const char *arguments) {
    Lexer lexer = lexer_start(arguments, scope->error);
    if (!lexer_accept(&lexer, "(") || *lexer.text != '\'' || !lexer_at_quoted(&lexer)) return false;
    char *name = lexer_take_name(&lexer, "a name");
    bool another = name && lexer_is(&lexer, ",") && strcmp(name, scope->name) != 0;
    sqlite3_free(name);
    return another;
}

static bool may_make_call(const Scope *scope, const char *sql) {
    while ((sql = find_word(sql, scope->function)))
        if (!names_another_table(scope, sql)) return true;
    return false;
}

static const char *column_text(sqlite3_stmt *row, int column, Error *error) {
    size_t length;
    const char *text = value_text(sqlite3_column_value(row, column), &length, error);
    return text ? text : "";
}

static char *read_application_sql(sqlite3 *db, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, ";");
    for (sqlite3_stmt *statement = NULL; (statement = sqlite3_next_stmt(db, statement));)
        if (sqlite3_stmt_busy(statement)) sqlite3_str_appendf(sql, "%s;", sqlite3_sql(statement));
    sqlite3_stmt *entries = host_prepare(db, error, "SELECT sql FROM temp.sqlite_schema");
    while (host_step(entries, error))
        sqlite3_str_appendf(sql, "%s;", column_text(entries, 0, error));
    sqlite3_finalize(entries);
    return host_finish_text(sql, error);
}

/* Whether the database has SQL that could make this call, and that could be running. Its triggers
 * and constraints run only while it is being written, and its views only then or when the
 * application names one. To name a view that main hides, it must name the database too. */
static bool may_be_caller(const Scope *scope, int database) {
    const char *schema = sqlite3_db_name(scope->db, database);
    bool calls = false, runs = sqlite3_txn_state(scope->db, schema) == SQLITE_TXN_WRITE;
    bool qualified = database == MAIN || may_mention(scope->application_sql, schema);
    sqlite3_stmt *entries = host_prepare(
        scope->db, scope->error,
        "SELECT sql, name, CASE WHEN type LIKE 'view' THEN %d OR name COLLATE NOCASE NOT IN"
        " (SELECT name FROM main.sqlite_schema WHERE type IN ('table', 'view')) END"
        " FROM \"%w\".sqlite_schema",
        qualified, schema);
    while (host_step(entries, scope->error)) {
        bool is_visible_view = sqlite3_column_int(entries, 2);
        calls |= may_make_call(scope, column_text(entries, 0, scope->error));
        runs |= is_visible_view &&
                may_mention(scope->application_sql, column_text(entries, 1, scope->error));
    }
    sqlite3_finalize(entries);
    return calls && runs;
}

/* Deciding */

static void refuse_outside(const Scope *scope, const char *schema) {
    fail(scope->error, ERROR_INPUT,
         "\"%.100s\" is not a table of the database \"%.40s\", whose views and triggers may read "
         "no other; a TEMP view or trigger may",
         scope->name, schema);
}

static void refuse_ambiguous(const Scope *scope, const char *schema) {
    fail(scope->error, ERROR_INPUT,
         "cannot tell which \"%.100s\" is meant, since a view or trigger of the database \"%.40s\" "
         "may be calling; use the databases in separate transactions, or name them in the call",
         scope->name, schema);
}

/* The one location that every possible caller means. `direct` is what the application would mean.
 */
static Location locate_for_callers(const Scope *scope, Location direct) {
    bool has_caller = may_make_call(scope, scope->application_sql);
    Location agreed = direct;
    for (int database = 0; sqlite3_db_name(scope->db, database); database++) {
        if (database == TEMP || !may_be_caller(scope, database)) continue;
        const char *schema = sqlite3_db_name(scope->db, database);
        Location meant = locate_from(scope, database);
        if (meant.database == NOWHERE)
            refuse_outside(scope, schema);
        else if (has_caller && (meant.database != agreed.database || meant.table != agreed.table))
            refuse_ambiguous(scope, schema);
        agreed = meant;
        has_caller = true;
    }
    if (!has_caller)
        fail(scope->error, ERROR_INPUT, "cannot tell which database asks for \"%.100s\"",
             scope->name);
    return agreed;
}

Table *scope_find_table(sqlite3 *db, const char *function, const char *name, Error *error) {
    Scope scope = {db, function, name, .error = error};
    Location location = locate(&scope, ANYWHERE);
    if (location.database == TEMP ||
        (location.database != NOWHERE && sqlite3_db_name(db, FIRST_ATTACHED))) {
        scope.application_sql = read_application_sql(db, error);
        if (!failed(error)) location = locate_for_callers(&scope, location);
        sqlite3_free(scope.application_sql);
    }
    Table *table = NULL;
    if (!failed(error) && location.database != NOWHERE)
        table = registry_find(db, sqlite3_db_name(db, location.database), location.table, error);
    if (!table)
        fail(error, ERROR_INPUT, "\"%.200s\" is not the name of a vecsim table%s", name,
             strchr(name, ' ') ? "; that comes first, as in ('words', 'hot tea')" : "");
    return table;
}
