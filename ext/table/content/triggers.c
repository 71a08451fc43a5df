#include "table/content/triggers.h"

#include "base/checksum.h"
#include "table/content/log.h"
#include "table/schema/lexer.h"
#include "table/store/stamp.h"

static const char *const TRIGGER_NAMES[] = {"insert", "update", "delete", "last"};

/* Finding them */

/* The name after the next occurrence of a word. NULL if there is none, or on failure. */
static char *take_name_after(Lexer *lexer, const char *word) {
    while (lexer->length && !lexer_accept(lexer, word)) lexer_advance(lexer);
    return lexer_at_quoted(lexer) ? lexer_take_name(lexer, "a name") : NULL;
}

/* The insert trigger names the vector before any other column. */
static void read_place(Triggers *place, sqlite3_stmt *row, bool is_insert, Error *error) {
    size_t length;
    const char *table = value_text(sqlite3_column_value(row, 1), &length, error);
    const char *sql = value_text(sqlite3_column_value(row, 2), &length, error);
    if (!table || !sql || place->table) return;
    Lexer lexer = lexer_start(sql, error);
    place->table = is_insert ? sqlite3_mprintf("%s", table) : take_name_after(&lexer, "AS");
    if (is_insert && !place->table) fail_memory(error);
    place->vector = take_name_after(&lexer, is_insert ? "new." : "AS");
    if (!place->table || !place->vector) triggers_free(place);
}

/* Takes over the query. */
static bool finds_row(sqlite3_stmt *query, Error *error) {
    bool found = host_step(query, error);
    sqlite3_finalize(query);
    return found;
}

static bool has_guard(const Owner *owner, const char *table, Error *error) {
    return finds_row(host_prepare(owner->db, error,
                                  "SELECT 1 FROM \"%w\".sqlite_schema WHERE type = 'index' AND "
                                  "name GLOB '*_guard[1-9]*' AND tbl_name = %Q COLLATE NOCASE",
                                  owner->schema, table),
                     error);
}

static sqlite3_stmt *select_guards(const Owner *owner, int64_t guard, Error *error) {
    return host_prepare(
        owner->db, error,
        "SELECT name FROM \"%w\".sqlite_schema WHERE type = 'index' AND name GLOB '*_guard%lld'",
        owner->schema, (long long)guard);
}

/* It depends on the name alone, so that the same statements always make the same schema. */
static int64_t usual_guard(const Owner *owner) {
    enum { NUMBERS = 900000, LEAST = 100000 };
    return LEAST + (int64_t)(checksum(owner->name, strlen(owner->name), 0) % NUMBERS);
}

int64_t triggers_choose_guard(const Owner *owner, Error *error) {
    int64_t guard = usual_guard(owner);
    while (finds_row(select_guards(owner, guard, error), error)) guard++;
    return guard;
}

static bool has_table(const Owner *owner, const char *table, Error *error) {
    return finds_row(
        host_prepare(owner->db, error, "PRAGMA \"%w\".table_info(%Q)", owner->schema, table),
        error);
}

/* Takes over `origin`, which is where the triggers were made. */
static void compare_places(Triggers *triggers, Triggers *origin, const Owner *owner, Error *error) {
    if (origin->table && !triggers->table && has_table(owner, origin->table, error)) {
        *triggers = *origin;
        return;
    }
    triggers->renamed = origin->table && triggers->table &&
                        (strcmp(origin->table, triggers->table) != 0 ||
                         strcmp(origin->vector, triggers->vector) != 0);
    triggers_free(origin);
}

bool triggers_find(Triggers *triggers, const Owner *owner, Error *error) {
    *triggers = (Triggers){0};
    sqlite3_stmt *rows = host_prepare(
        owner->db, error,
        "SELECT lower(substr(name, length(%Q) + 2)), tbl_name, sql FROM \"%w\".sqlite_schema"
        " WHERE type = 'trigger' AND name COLLATE NOCASE IN ('%q_insert', '%q_update', "
        "'%q_delete', '%q_last')"
        " ORDER BY rowid",
        owner->name, owner->schema, owner->name, owner->name, owner->name, owner->name);
    Triggers origin = {0};
    size_t in_order = 0, length;
    for (size_t found = 0; host_step(rows, error); found++) {
        const char *name = value_text(sqlite3_column_value(rows, 0), &length, error);
        if (!name) break;
        in_order += found < COUNT_OF(TRIGGER_NAMES) && strcmp(name, TRIGGER_NAMES[found]) == 0;
        if (strcmp(name, "insert") == 0) read_place(triggers, rows, true, error);
        if (strcmp(name, "last") == 0) read_place(&origin, rows, false, error);
    }
    sqlite3_finalize(rows);
    triggers->intact = in_order == COUNT_OF(TRIGGER_NAMES) && triggers->table &&
                       has_guard(owner, triggers->table, error);
    compare_places(triggers, &origin, owner, error);
    return !failed(error);
}

bool triggers_check_free(const Owner *owner, const Shape *shape, Error *error) {
    sqlite3_stmt *row =
        host_prepare(owner->db, error,
                     "SELECT name FROM \"%w\".sqlite_schema, (VALUES ('insert'), "
                     "('update'), ('delete'), ('last'), ('log'), (%Q))"
                     " WHERE name = '%q_' || column1 COLLATE NOCASE",
                     owner->schema, shape->primary_key.count ? "keys" : NULL, owner->name);
    if (host_step(row, error))
        fail(error, ERROR_INPUT, "the index needs the name \"%.200s\", which is taken",
             (const char *)sqlite3_column_text(row, 0));
    sqlite3_finalize(row);
    return !failed(error);
}

void triggers_free(Triggers *triggers) {
    sqlite3_free(triggers->table);
    sqlite3_free(triggers->vector);
    *triggers = (Triggers){0};
}

/* Writing their SQL */

typedef struct {
    sqlite3_str *sql;
    const char *schema, *name; /* of the index */
    const Shape *shape;
    const VectorColumn *vector;
} Writer;

static const char *vector_name(const Writer *writer) {
    return writer->shape->columns.items[writer->shape->vector].name;
}

/* SQLite 3.40 bars its JSON functions from triggers while trusted_schema is off, so this counts the
 * elements of JSON text by its commas, and those of JSONB by stepping from header to header. It is
 * compiled into every statement that writes the table, so it must stay short. In it, @ stands for
 * the new vector, # for its dimension and $ for its size as a blob. Only a blob sorts after x''.
 *
 * In JSONB (https://sqlite.org/jsonb.html), a number's header is a byte with its size and a type
 * from 3 to 6, or for a size above 11, a byte and then the size. instr() looks each up. */
#define SHORT_HEADERS                                                                              \
    "x'131415162324252633343536434445465354555663646566737475768384858693949596a3a4a5a6b3b4b5b6'"
#define LONG_SIZES                                                                                 \
    "x'0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728'"

static const char HAS_RIGHT_SIZE[] =
    "CASE WHEN length(@) = $ AND @ >= x'' OR @ IS NULL THEN 1\n"
    "  WHEN ltrim(@, char(9, 10, 13, 32, 65279)) GLOB '[[]*]*'"
    " THEN length(CAST(@ AS TEXT)) - length(replace(@, ',', '')) + 1 = #"
    " AND NOT (@ || '' GLOB '*]*]*' OR @ || '' GLOB '*\"*' OR @ || '' GLOB '*null*')\n"
    "  WHEN @ >= x'' AND hex(substr(@, 1, 1)) GLOB '?B' THEN EXISTS (\n"
    "    WITH RECURSIVE walk(n, at) AS (SELECT 0, 2 + (1 << instr(x'cbdbeb', substr(@, 1, 1))) / 2"
    " UNION ALL SELECT n + 1, at + 2 + coalesce("
    "(nullif(instr(" SHORT_HEADERS ", substr(@, at, 1)), 0) - 1) / 4,"
    " nullif(instr(" LONG_SIZES ", substr(@, at + 1, 1)), 0)) FROM walk WHERE n < #)\n"
    "    SELECT 1 FROM walk WHERE n = # AND at = length(@) + 1) ELSE 0 END";

static void append_size_check(const Writer *writer) {
    const VectorColumn *vector = writer->vector;
    sqlite3_str *sql = writer->sql;
    int bytes = (int)elements_size(vector->element, vector->dim);
    sqlite3_str_appendf(
        sql,
        "  SELECT RAISE(ABORT, '%q: a vector must have %d dimensions, as a blob of %d bytes "
        "or a JSON array of numbers')\n  WHERE NOT ",
        writer->name, vector->dim, bytes);
    for (const char *at = HAS_RIGHT_SIZE; *at; at++) {
        switch (*at) {
        case '@': sqlite3_str_appendf(sql, "new.\"%w\"", vector_name(writer)); break;
        case '#': sqlite3_str_appendf(sql, "%d", vector->dim); break;
        case '$': sqlite3_str_appendf(sql, "%d", bytes); break;
        default: sqlite3_str_appendchar(sql, 1, *at);
        }
    }
    sqlite3_str_appendall(sql, ";\n");
}

void append_key_match(sqlite3_str *sql, const Shape *shape, const char *alias) {
    for (size_t i = 0; i < shape->primary_key.count; i++) {
        const Column *part = &shape->primary_key.items[i];
        sqlite3_str_appendf(sql, "%s k.k%d = %s.\"%w\"", i ? " AND" : "", (int)i + 1, alias,
                            part->name);
    }
}

static void append_key_columns(const Writer *writer, const char *prefix) {
    for (size_t i = 0; i < writer->shape->primary_key.count; i++)
        sqlite3_str_appendf(writer->sql, "%s%s\"%w\"", i ? ", " : "", prefix,
                            writer->shape->primary_key.items[i].name);
}

/* Appends ` FROM` and a ` WHERE` that finds the key of the old or the new row. */
static void append_key_search(const Writer *writer, const char *row) {
    sqlite3_str_appendf(writer->sql, " FROM \"%w_keys\" k WHERE", writer->name);
    append_key_match(writer->sql, writer->shape, row);
}

/* Numbering an entry takes time, so it is left to SQLite where it can be. See log.h for the gap. */
static void append_log_entry(const Writer *writer, const char *row, int change) {
    sqlite3_str *sql = writer->sql;
    sqlite3_str_appendf(sql, "  INSERT INTO \"%w_log\"(rowid, row, change, stamp) VALUES (",
                        writer->name);
    if (writer->shape->rowid_name)
        sqlite3_str_appendall(sql, "NULL");
    else
        sqlite3_str_appendf(sql,
                            "(SELECT rowid + 1 + (rowid < %d) FROM \"%w_log\" ORDER BY rowid DESC)",
                            LOG_HEADER_ROWID, writer->name);
    if (writer->shape->primary_key.count) {
        sqlite3_str_appendall(sql, ", (SELECT rowid");
        append_key_search(writer, row);
        sqlite3_str_appendall(sql, ")");
    } else {
        sqlite3_str_appendf(sql, ", %s.rowid", row);
    }
    sqlite3_str_appendf(sql, ", %d, random());\n", change);
}

/* A key stays when its row goes, as another trigger may have put the row back already. So it may be
 * there now, and the statement's OR clause would override one written here. */
static void append_arrival(const Writer *writer) {
    if (writer->shape->primary_key.count) {
        sqlite3_str_appendf(writer->sql, "  INSERT INTO \"%w_keys\" SELECT ", writer->name);
        append_key_columns(writer, "new.");
        sqlite3_str_appendall(writer->sql, " WHERE NOT EXISTS (SELECT 1");
        append_key_search(writer, "new");
        sqlite3_str_appendall(writer->sql, ");\n");
    }
    append_log_entry(writer, "new", 1);
}

/* Appends the vector and the key of the old or the new row, as a row value. */
static void append_watched(const Writer *writer, const char *row) {
    const Columns *key = &writer->shape->primary_key;
    sqlite3_str_appendf(writer->sql, "(%s.\"%w\" COLLATE BINARY", row, vector_name(writer));
    for (size_t i = 0; i < key->count; i++)
        sqlite3_str_appendf(writer->sql, ", %s.\"%w\" COLLATE BINARY", row, key->items[i].name);
    if (key->count == 0) sqlite3_str_appendf(writer->sql, ", %s.rowid", row);
    sqlite3_str_appendall(writer->sql, ")");
}

/* UPDATE OF goes by the names in the statement, so it must have every name of the rowid, and cannot
 * see a generated column change. The values are compared too, since ORMs set every column. */
static void append_update_event(const Writer *writer) {
    const Shape *shape = writer->shape;
    sqlite3_str *sql = writer->sql;
    if (!shape->vector_is_generated) {
        sqlite3_str_appendf(sql, " OF \"%w\", ", vector_name(writer));
        append_key_columns(writer, "");
        if (shape->rowid_name) sqlite3_str_appendf(sql, "\"%w\", ", shape->rowid_name);
        if (shape->primary_key.count == 0) sqlite3_str_appendall(sql, "rowid, oid, _rowid_");
    }
    sqlite3_str_appendf(sql, " ON \"%w\" WHEN ", shape->table);
    append_watched(writer, "old");
    sqlite3_str_appendall(sql, " IS NOT ");
    append_watched(writer, "new");
}

static void begin_trigger(const Writer *writer, const char *name, const char *event) {
    sqlite3_str_appendf(writer->sql, "CREATE TRIGGER \"%w\".\"%w_%s\" AFTER %s", writer->schema,
                        writer->name, name, event);
}

static void append_triggers(const Writer *writer) {
    sqlite3_str *sql = writer->sql;
    begin_trigger(writer, "insert", "INSERT");
    sqlite3_str_appendf(sql, " ON \"%w\" BEGIN\n", writer->shape->table);
    append_size_check(writer);
    append_arrival(writer);
    sqlite3_str_appendall(sql, "END;");

    begin_trigger(writer, "update", "UPDATE");
    append_update_event(writer);
    sqlite3_str_appendall(sql, " BEGIN\n");
    append_size_check(writer);
    append_log_entry(writer, "old", -1);
    append_arrival(writer);
    sqlite3_str_appendall(sql, "END;");

    begin_trigger(writer, "delete", "DELETE");
    sqlite3_str_appendf(sql, " ON \"%w\" BEGIN\n", writer->shape->table);
    append_log_entry(writer, "old", -1);
    sqlite3_str_appendall(sql, "END;");

    begin_trigger(writer, "last", "UPDATE");
    sqlite3_str_appendf(sql, " ON \"%w_log\" BEGIN SELECT 1 AS \"%w\", 1 AS \"%w\"; END;",
                        writer->name, writer->shape->table, vector_name(writer));
}

static void append_trigger_drops(sqlite3_str *sql, const Owner *owner) {
    for (size_t i = 0; i < COUNT_OF(TRIGGER_NAMES); i++)
        sqlite3_str_appendf(sql, "DROP TRIGGER IF EXISTS \"%w\".\"%w_%s\";", owner->schema,
                            owner->name, TRIGGER_NAMES[i]);
}

/* An index on a table with rowids leaves the name of %_keys to the application. */
static const char KEYS_MARK[] = " /* made by vecsim */";

static char *write_keys_columns(const Shape *shape, Error *error) {
    const Columns *key = &shape->primary_key;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (size_t i = 0; i < key->count; i++)
        sqlite3_str_appendf(sql, "%sk%d %s COLLATE \"%w\", ", i ? "" : "(", (int)i + 1,
                            key->items[i].type, key->items[i].collation);
    for (size_t i = 0; i < key->count; i++)
        sqlite3_str_appendf(sql, "%sk%d", i ? ", " : "UNIQUE(", (int)i + 1);
    sqlite3_str_appendf(sql, ")%s)", KEYS_MARK);
    return host_finish_text(sql, error);
}

/* Whether there is a table by the name of %_keys, and its definition has this text. */
static bool keys_table_has(const Owner *owner, const char *text, Error *error) {
    return finds_row(host_prepare(owner->db, error,
                                  "SELECT 1 FROM \"%w\".sqlite_schema WHERE type = 'table' AND "
                                  "name = '%q_keys' COLLATE NOCASE AND instr(sql, %Q)",
                                  owner->schema, owner->name, text),
                     error);
}

/* SQLite drops no table while a statement is running, as the one that asks for a rebuild is. */
static void append_keys_table(const Writer *writer, const Owner *owner, Error *error) {
    sqlite3_str *sql = writer->sql;
    char *columns = write_keys_columns(writer->shape, error);
    if (!columns) return;
    if (keys_table_has(owner, "(", error) && !keys_table_has(owner, columns, error))
        fail(error, ERROR_INPUT,
             "\"%.100s\" has another primary key now: drop the index and create it again",
             writer->shape->table);
    sqlite3_str_appendf(sql, "CREATE TABLE IF NOT EXISTS \"%w\".\"%w_keys\"%s;", owner->schema,
                        owner->name, columns);
    sqlite3_str_appendf(sql,
                        "DELETE FROM \"%w\".\"%w_keys\"; INSERT INTO \"%w\".\"%w_keys\" SELECT ",
                        owner->schema, owner->name, owner->schema, owner->name);
    append_key_columns(writer, "");
    sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\";", owner->schema, writer->shape->table);
    sqlite3_free(columns);
}

/* A guard that a migration has left on another table or column cannot be dropped while a statement
 * is running, so the new one needs another name. */
static void append_vector_guard(const Writer *writer, const Owner *owner, int64_t guard,
                                Error *error) {
    sqlite3_stmt *counts = host_prepare(
        owner->db, error,
        "SELECT count(*), total(tbl_name = %Q COLLATE NOCASE AND i.name = %Q)"
        " FROM \"%w\".sqlite_schema s CROSS JOIN pragma_index_info(s.name, %Q) i"
        " WHERE s.name GLOB '*_guard%lld'",
        writer->shape->table, vector_name(writer), owner->schema, owner->schema, (long long)guard);
    if (host_step(counts, error) && !sqlite3_column_int(counts, 1)) {
        sqlite3_str_appendf(writer->sql, "CREATE INDEX \"%w\".\"%w", owner->schema, owner->name);
        if (sqlite3_column_int(counts, 0))
            sqlite3_str_appendf(writer->sql, "_%x", (unsigned)fresh_stamp());
        sqlite3_str_appendf(writer->sql, "_guard%lld\" ON \"%w\"(\"%w\") WHERE 0;",
                            (long long)guard, writer->shape->table, vector_name(writer));
    }
    sqlite3_finalize(counts);
}

/* VACUUM keeps the rowids of a table that has an index. The log must then keep its own too. */
static void append_guards(const Writer *writer, const Owner *owner, int64_t guard, Error *error) {
    append_vector_guard(writer, owner, guard, error);
    if (!writer->shape->rowid_name)
        sqlite3_str_appendf(
            writer->sql,
            "CREATE INDEX IF NOT EXISTS \"%w\".\"%w_guard%lldlog\" ON \"%w_log\"(row) WHERE 0;",
            owner->schema, owner->name, (long long)guard, owner->name);
}

bool triggers_create(Shadows *shadows, const Shape *shape, const VectorColumn *vector,
                     int64_t guard, Error *error) {
    const Owner *owner = shadows->owner;
    Writer writer = {sqlite3_str_new(NULL), owner->schema, owner->name, shape, vector};
    append_trigger_drops(writer.sql, owner);
    if (shape->primary_key.count) append_keys_table(&writer, owner, error);
    append_guards(&writer, owner, guard ? guard : usual_guard(owner), error);
    append_triggers(&writer);
    return sql_run_built(shadows, writer.sql, error);
}

bool triggers_drop(Shadows *shadows, int64_t guard, Error *error) {
    const Owner *owner = shadows->owner;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    append_trigger_drops(sql, owner);
    sql_expand(shadows, sql, "DROP TABLE IF EXISTS #log;");
    if (keys_table_has(owner, KEYS_MARK, error)) sql_expand(shadows, sql, "DROP TABLE #keys;");
    sqlite3_stmt *guards = select_guards(owner, guard ? guard : usual_guard(owner), error);
    while (host_step(guards, error))
        sqlite3_str_appendf(sql, "DROP INDEX \"%w\".\"%w\";", owner->schema,
                            sqlite3_column_text(guards, 0));
    sqlite3_finalize(guards);
    return sql_run_built(shadows, sql, error);
}

bool triggers_rename(Shadows *shadows, const Shape *shape, const VectorColumn *vector,
                     const char *name, Error *error) {
    const Owner *owner = shadows->owner;
    Writer writer = {sqlite3_str_new(NULL), owner->schema, name, shape, vector};
    append_trigger_drops(writer.sql, owner);
    sql_expand(shadows, writer.sql, "ALTER TABLE #log");
    sqlite3_str_appendf(writer.sql, " RENAME TO \"%w_log\";", name);
    if (keys_table_has(owner, KEYS_MARK, error)) {
        sql_expand(shadows, writer.sql, "ALTER TABLE #keys");
        sqlite3_str_appendf(writer.sql, " RENAME TO \"%w_keys\";", name);
    }
    append_triggers(&writer);
    return sql_run_built(shadows, writer.sql, error);
}
