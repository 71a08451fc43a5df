#include "table/table.h"

#include "table/content/sync.h"
#include "table/index/rebuild.h"
#include "table/query/snapshot.h"
#include "table/store/vecmodel.h"

typedef struct {
    const char *name;
    bool per_column; /* each vector column has one */
    bool holds_data; /* an index on an ordinary table has none */
    int since;       /* the first format that has it */
} Shadow;

static const Shadow SHADOWS[] = {
    {"state", false, false, 1},  {"vecstate", false, false, 2}, {"vecmodel", false, false, 2},
    {"rows", false, true, 1},    {"vectors", true, true, 1},    {"rests", true, true, 1},
    {"chunks", true, false, 1},  {"centres", true, false, 1},   {"codes", true, false, 1},
    {"changes", true, false, 1}, {"homes", true, false, 1},
};

static bool open_index(Table *table, int number, Error *error) {
    const VectorColumn *column = &table->declaration.vectors[number];
    const char *name = table->declaration.columns[column->column].name;
    Index *index = &table->indexes[number];
    *index = (Index){number, column->metric, .state = &table->state};
    shadows_init(&index->shadows, &table->owner, number);
    table->indexers[number].index = index;
    if (table->declaration.content) {
        table->content = content_open(&table->shadows, &table->declaration, &table->rows, error);
        if (table->content) index->vectors = &table->content->source;
        return table->content != NULL;
    }
    StoredVectors *vectors =
        vectors_open(&index->shadows, name, column->element, column->dim, error);
    if (vectors) index->vectors = &vectors->source;
    return vectors != NULL;
}

static bool open_parts(Table *table, Error *error) {
    const Declaration *declaration = &table->declaration;
    table->state = (StateTable){&table->shadows, .declared_recall = declaration->recall};
    table->rows = (Rows){&table->shadows, .declaration = declaration};
    table->indexes = allocate((size_t)declaration->vector_count, sizeof(Index), error);
    table->indexers = allocate((size_t)declaration->vector_count, sizeof(Indexer), error);
    table->planner = (Planner){table->owner.db, declaration, .indexes = table->indexes};
    for (int i = 0; i < declaration->vector_count && !failed(error); i++)
        open_index(table, i, error);
    return !failed(error);
}

static bool declare(Table *table, Error *error) {
    sqlite3 *db = table->owner.db;
    char *schema = declaration_schema(&table->declaration, table->owner.name, error);
    bool ok = schema && host_ok(db, sqlite3_declare_vtab(db, schema), error);
    sqlite3_free(schema);
    sqlite3_vtab_config(db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    return ok;
}

Table *table_open(sqlite3 *db, Connection *connection, int count, const char *const *arguments,
                  Error *error) {
    Table *table = allocate(1, sizeof *table, error);
    if (!table) return NULL;
    table->connection = connection;
    table->owner = (Owner){db, sqlite3_mprintf("%s", arguments[1]),
                           .name = sqlite3_mprintf("%s", arguments[2])};
    shadows_init(&table->shadows, &table->owner, 0);
    if (((table->owner.schema && table->owner.name) || fail_memory(error)) &&
        declaration_parse(&table->declaration, connection->dialect, count - 3, arguments + 3,
                          error) &&
        declaration_check_name(&table->declaration, table->owner.name, error) &&
        open_parts(table, error) && declare(table, error))
        return table;
    table_free(table);
    return NULL;
}

void table_free(Table *table) {
    cache_forget_owner(&table->owner);
    for (int i = 0; table->indexes && table->indexers && i < table->declaration.vector_count; i++) {
        VectorSource *vectors = table->indexes[i].vectors;
        if (vectors) vectors->methods->close(vectors);
        shadows_free(&table->indexes[i].shadows);
        indexer_free(&table->indexers[i]);
    }
    deallocate(table->indexes);
    deallocate(table->indexers);
    planner_free(&table->planner);
    rows_free(&table->rows);
    shadows_free(&table->shadows);
    declaration_free(&table->declaration);
    sqlite3_free(table->base.zErrMsg);
    sqlite3_free(table->owner.schema);
    sqlite3_free(table->owner.name);
    deallocate(table);
}

bool table_read_state(Table *table, State *state, Error *error) {
    if (!state_read(&table->state, state, error)) return false;
    if (table->declaration.vectors[0].dim == 0) table->indexes[0].vectors->dim = state->dim;
    return !table->content || content_refresh(table->content, error);
}

bool table_check_writable(const Table *table, Error *error) {
    return !table->content ||
           fail(error, ERROR_INPUT,
                "this is an index, and is read-only: write to \"%.100s\" instead",
                table->content->shape.table ? table->content->shape.table
                                            : table->declaration.content);
}

uint64_t table_changes(const Table *table) {
    return table->connection->changes +
           (table->content ? (uint64_t)sqlite3_total_changes64(table->owner.db) : 0);
}

/* The rows that are there already are indexed at once. */
static bool create_on_content(Table *table, Error *error) {
    return content_refresh(table->content, error) &&
           triggers_check_free(&table->owner, &table->content->shape, error) &&
           content_check_vectors(table->content, false, error) &&
           state_create(&table->state, error) && vecmodel_create(&table->shadows, error) &&
           state_set_number(&table->state, STATE_GUARD, triggers_choose_guard(&table->owner, error),
                            error) &&
           index_define(table->indexes, DEFINE_NEW, error) &&
           sync_restart(table->content, &table->state, error) &&
           index_rebuild(table->indexes, PROGRESS_AUTO, error);
}

bool table_create(Table *table, Error *error) {
    if (table->content) return create_on_content(table, error);
    bool ok = state_create(&table->state, error) && rows_create(&table->rows, error) &&
              vecmodel_create(&table->shadows, error);
    for (int i = 0; ok && i < table->declaration.vector_count; i++)
        ok = vectors_define(table_vectors(table, i), DEFINE_NEW, error) &&
             index_define(&table->indexes[i], DEFINE_NEW, error);
    return ok;
}

/* Appends the SQL that drops a shadow table, or that renames it after `new_name` if that is given.
 */
static void append_alteration(sqlite3_str *sql, const Shadows *shadows, const char *shadow,
                              const char *new_name) {
    const Owner *owner = shadows->owner;
    sqlite3_str_appendf(sql, "%s \"%w\".\"%w_%s%s\"",
                        new_name ? "ALTER TABLE" : "DROP TABLE IF EXISTS", owner->schema,
                        owner->name, shadow, shadows->suffix);
    if (new_name)
        sqlite3_str_appendf(sql, " RENAME TO \"%w_%s%s\"", new_name, shadow, shadows->suffix);
    sqlite3_str_appendall(sql, ";");
}

static bool alter_shadows(Table *table, int64_t version, const char *new_name, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (const Shadow *shadow = SHADOWS; shadow < SHADOWS + COUNT_OF(SHADOWS); shadow++) {
        if (shadow->since > version || (shadow->holds_data && table->content)) continue;
        for (int i = 0; i < (shadow->per_column ? table->declaration.vector_count : 1); i++)
            append_alteration(sql, &table->indexes[i].shadows, shadow->name, new_name);
    }
    return sql_run_built(&table->shadows, sql, error);
}

/* Triggers that are made anew would hide that the old ones were lost. */
static bool rename_triggers(Content *content, const char *name, Error *error) {
    if (!content->followed)
        return fail(error, ERROR_INPUT, "the index has lost its triggers: 'rebuild' it first");
    return triggers_rename(content->shadows, &content->shape, content->declaration->vectors, name,
                           error);
}

bool table_rename(Table *table, const char *name, Error *error) {
    State state;
    return table_read_state(table, &state, error) &&
           (!table->content || rename_triggers(table->content, name, error)) &&
           alter_shadows(table, state.version, name, error);
}

bool table_drop(Table *table, Error *error) {
    Error ignored = {0}; /* a table that cannot be read can still be dropped */
    State state;
    table_read_state(table, &state, &ignored);
    for (int i = 0; i < table->declaration.vector_count; i++)
        snapshot_forget(&table->indexes[i], &state);
    return (!table->content || triggers_drop(&table->shadows, state.guard, error)) &&
           alter_shadows(table, FORMAT_VERSION, NULL, error);
}

bool is_shadow_suffix(const char *suffix) {
    size_t letters = strcspn(suffix, "0123456789");
    if (suffix[letters + strspn(suffix + letters, "0123456789")]) return false;
    for (const Shadow *shadow = SHADOWS; shadow < SHADOWS + COUNT_OF(SHADOWS); shadow++)
        if (strlen(shadow->name) == letters && (shadow->per_column || !suffix[letters]) &&
            sqlite3_strnicmp(suffix, shadow->name, (int)letters) == 0)
            return true;
    return false;
}
