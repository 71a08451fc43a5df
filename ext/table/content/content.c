#include "table/content/content.h"

#include "table/content/log.h"

/* The schema */

/* Without the triggers, %_keys is out of date, and a row's place in the table is all there is. */
static bool goes_by_place(const Content *content) {
    return content->shape.primary_key.count && !content->followed;
}

static void append_key(sqlite3_str *sql, const Shape *shape) {
    for (size_t i = 0; i < shape->primary_key.count; i++)
        sqlite3_str_appendf(sql, "%s\"%w\" COLLATE \"%w\"", i ? ", " : "",
                            shape->primary_key.items[i].name,
                            shape->primary_key.items[i].collation);
}

static char *write_from(const Content *content, Error *error) {
    const Owner *owner = content->shadows->owner;
    const Shape *shape = &content->shape;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    if (shape->primary_key.count == 0) {
        sqlite3_str_appendf(sql, "\"%w\".\"%w\"", owner->schema, shape->table);
    } else if (content->followed) {
        sql_expand(content->shadows, sql, "(SELECT k.rowid AS rowid, d.* FROM #keys k");
        sqlite3_str_appendf(sql, " JOIN \"%w\".\"%w\" d ON", owner->schema, shape->table);
        append_key_match(sql, shape, "d");
        sqlite3_str_appendall(sql, ")");
    } else {
        sqlite3_str_appendall(sql, "(SELECT row_number() OVER (ORDER BY ");
        append_key(sql, shape);
        sqlite3_str_appendf(sql, ") AS rowid, * FROM \"%w\".\"%w\")", owner->schema, shape->table);
    }
    return host_finish_text(sql, error);
}

/* Numbering the rows again for each one that is read would take quadratic time. */
static char *write_row_from(const Content *content, Error *error) {
    if (!goes_by_place(content)) return write_from(content, error);
    const Shape *shape = &content->shape;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "(SELECT ?1 AS rowid, * FROM \"%w\".\"%w\" WHERE",
                        content->shadows->owner->schema, shape->table);
    for (size_t i = 0; i < shape->primary_key.count; i++)
        sqlite3_str_appendf(sql, "%s \"%w\" = ? COLLATE \"%w\"", i ? " AND" : "",
                            shape->primary_key.items[i].name,
                            shape->primary_key.items[i].collation);
    sqlite3_str_appendall(sql, ")");
    return host_finish_text(sql, error);
}

static void forget_schema(Content *content) {
    content->schema_read = false;
    shape_free(&content->shape);
    sqlite3_finalize(content->vector_query);
    content->vector_query = NULL;
}

/* False if there is no such table or column, or on failure. */
static bool try_shape(Content *content, const char *table, const char *vector, Error *error) {
    if (failed(error)) return false;
    if (shape_read(&content->shape, content->shadows->owner, table, vector, error)) return true;
    if (error->kind == ERROR_INPUT) error_clear(error);
    shape_free(&content->shape);
    return false;
}

/* The triggers follow a RENAME. But a migration may rename the table or the column only to put
 * another in its place, so whatever has the declared name comes first. */
static bool find_shape(Content *content, const Triggers *triggers, Error *error) {
    const Owner *owner = content->shadows->owner;
    const char *table = content->declaration->content, *vector = content->declared_vector;
    if (!triggers->table) return shape_read(&content->shape, owner, table, vector, error);
    return try_shape(content, table, vector, error) ||
           try_shape(content, table, triggers->vector, error) ||
           try_shape(content, triggers->table, vector, error) ||
           (!failed(error) &&
            shape_read(&content->shape, owner, triggers->table, triggers->vector, error));
}

static bool are_in_place(const Triggers *triggers, const Shape *shape) {
    return triggers->intact && sqlite3_stricmp(triggers->table, shape->table) == 0 &&
           sqlite3_stricmp(triggers->vector, shape->columns.items[shape->vector].name) == 0;
}

static bool read_schema(Content *content, Error *error) {
    Triggers triggers;
    forget_schema(content);
    content->followed = triggers_find(&triggers, content->shadows->owner, error) &&
                        find_shape(content, &triggers, error) &&
                        are_in_place(&triggers, &content->shape);
    content->renamed = triggers.renamed;
    triggers_free(&triggers);
    char *from = failed(error) ? NULL : write_from(content, error);
    if (!from) return false;
    sqlite3_free(content->from);
    content->rows->elsewhere = content->from = from;
    sqlite3_free(content->row_from);
    content->row_from = write_row_from(content, error);
    return content->row_from != NULL;
}

/* Sets schema_read to false if the schema has changed. */
static bool check_version(Content *content, Error *error) {
    const Owner *owner = content->shadows->owner;
    if (!content->schema_version_query)
        content->schema_version_query =
            host_prepare(owner->db, error, "PRAGMA \"%w\".schema_version", owner->schema);
    int64_t version;
    if (!sql_integer(content->schema_version_query, &version, error))
        return fail(error, ERROR_INPUT, "the authorizer hides the schema's version");
    content->schema_read &= version == content->schema_version;
    content->schema_version = version;
    return true;
}

/* SQLite connects afresh after ALTER TABLE, but not after this connection has dropped the table and
 * created another in its place. */
bool content_refresh(Content *content, Error *error) {
    values_free(&content->places);
    if (!check_version(content, error)) return false;
    if (content->schema_read) return true;
    if (!read_schema(content, error)) return false;
    content->schema_read = shape_refresh(&content->shape, content->declaration);
    return content->schema_read || fail(error, ERROR_INPUT,
                                        "\"%.100s\" has been replaced by a table with other "
                                        "columns: open the database again",
                                        content->shape.table);
}

/* The rows */

static bool read_places(Content *content, Error *error) {
    const Owner *owner = content->shadows->owner;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "SELECT ");
    append_key(sql, &content->shape);
    sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" ORDER BY ", owner->schema, content->shape.table);
    append_key(sql, &content->shape);
    sqlite3_stmt *keys = sql_borrow_built(content->shadows, sql, error);
    while (host_step(keys, error))
        for (int i = 0; i < sqlite3_column_count(keys); i++)
            values_copy(&content->places, sqlite3_column_value(keys, i), error);
    sql_give_back(content->shadows, keys);
    if (failed(error)) values_free(&content->places);
    return !failed(error);
}

bool content_bind_row(Content *content, sqlite3_stmt *query, int64_t rowid, Error *error) {
    size_t parts = goes_by_place(content) ? content->shape.primary_key.count : 0;
    if (parts && !values_count(&content->places) && !read_places(content, error)) return false;
    size_t place = (size_t)rowid - 1;
    for (size_t i = 0; i < parts; i++) {
        bool known = place < values_count(&content->places) / parts;
        value_bind(query, (int)i + 2,
                   known ? values_get(&content->places, place * parts + i) : NO_VALUE, error);
    }
    return !failed(error) && value_bind(query, 1, INTEGER(rowid), error);
}

/* The vectors */

/* NULL if it has the wrong size or form, which is an ERROR_INPUT. It may not be finite. */
static const float *parse(Content *content, sqlite3_value *value, Error *error) {
    const VectorSource *source = &content->source;
    bool ok = vector_read_stored(&content->vector, source->element, source->dim, value, error) &&
              check_same_dim(source->dim, content->vector.dim, error);
    return ok ? content->vector.values : NULL;
}

static const float *parse_if_usable(Content *content, sqlite3_value *value, Error *error) {
    if (value_is_null(value)) return NULL;
    const float *vector = parse(content, value, error);
    if (vector) vector_check_finite(&content->vector, error);
    if (!failed(error)) return vector;
    if (error->kind == ERROR_INPUT) error_clear(error);
    return NULL;
}

static sqlite3_stmt *select_vectors(const Content *content, const char *from, const char *ending,
                                    Error *error) {
    return host_prepare(shadows_db(content->shadows), error, "SELECT rowid, t.\"%w\" FROM %s t %s",
                        content->source.column, from, ending);
}

static const float *read_one(VectorSource *source, int64_t rowid, Error *error) {
    Content *content = (Content *)source;
    if (!content->vector_query)
        content->vector_query =
            select_vectors(content, content->row_from, "WHERE rowid = ?1", error);
    sqlite3_stmt *row = content->vector_query;
    const float *vector = NULL;
    if (row && content_bind_row(content, row, rowid, error) && host_step(row, error))
        vector = parse_if_usable(content, sqlite3_column_value(row, 1), error);
    content->floats.count = 0;
    bool copied = vector && array_append(&content->floats, vector, (size_t)source->dim, error);
    sqlite3_reset(row);
    return copied ? content->floats.items : NULL;
}

static bool read_each(VectorSource *source, VectorVisitor *visit, void *context, Error *error) {
    Content *content = (Content *)source;
    sqlite3_stmt *rows = select_vectors(content, content->from,
                                        goes_by_place(content) ? "" : "ORDER BY rowid", error);
    while (host_step(rows, error)) {
        const float *vector = parse_if_usable(content, sqlite3_column_value(rows, 1), error);
        if (vector && !visit(context, sqlite3_column_int64(rows, 0), vector, error)) break;
    }
    sqlite3_finalize(rows);
    return !failed(error);
}

/* Adds to an error which row it is about, by its key. */
static void name_row(Content *content, int64_t rowid, Error *error) {
    const Shape *shape = &content->shape;
    const char *key =
        shape->primary_key.count
            ? shape->primary_key.items[0].name
            : declaration_column(content->declaration,
                                 shape->key == ROWID ? shape->rowid_alias : shape->key)
                  ->name;
    Error ignored = {0};
    sqlite3_stmt *row = host_prepare(shadows_db(content->shadows), &ignored,
                                     "SELECT quote(t.\"%w\") FROM %s t WHERE rowid = %lld", key,
                                     content->from, (long long)rowid);
    if (host_step(row, &ignored) && sqlite3_column_text(row, 0))
        error_advise(error, ", in %.60s.%.60s where %.60s is %.100s", shape->table,
                     content->source.column, key, (const char *)sqlite3_column_text(row, 0));
    sqlite3_finalize(row);
}

bool content_check_vectors(Content *content, bool finite, Error *error) {
    sqlite3_stmt *rows = select_vectors(content, content->from, "", error);
    while (host_step(rows, error)) {
        sqlite3_value *value = sqlite3_column_value(rows, 1);
        if (!value_is_null(value) && !(parse(content, value, error) &&
                                       (!finite || vector_check_finite(&content->vector, error))))
            name_row(content, sqlite3_column_int64(rows, 0), error);
    }
    sqlite3_finalize(rows);
    return !failed(error);
}

/* The source */

static bool read_backlog(VectorSource *source, int64_t epoch, Backlog *backlog, Error *error) {
    Content *content = (Content *)source;
    *backlog = (Backlog){.kind = BACKLOG_UNKNOWN};
    return content_refresh(content, error) &&
           (!content->followed ||
            log_read_backlog(content->shadows, epoch, content->shape.rowid_name, backlog, error));
}

static bool changed_since(VectorSource *source, LogMark mark, Rowids *rowids, Error *error) {
    Content *content = (Content *)source;
    return log_changed_since(content->shadows, mark, content->shape.rowid_name, rowids, error);
}

static void release(VectorSource *source) {
    Content *content = (Content *)source;
    forget_schema(content);
    sqlite3_finalize(content->schema_version_query);
    sqlite3_free(content->declared_vector);
    sqlite3_free(content->from);
    sqlite3_free(content->row_from);
    values_free(&content->places);
    vector_free(&content->vector);
    array_free(&content->floats);
    deallocate(content);
}

static bool adopt_columns(Content *content, Error *error) {
    Declaration *declaration = content->declaration;
    if (!(content->declared_vector = sqlite3_mprintf("%s", declaration->columns[0].name)))
        return fail_memory(error);
    if (check_version(content, error) && read_schema(content, error))
        content->schema_read = shape_declare(&content->shape, declaration, error);
    else if (error->kind == ERROR_INPUT)
        error_clear(error); /* content_refresh will meet it again */
    content->source.column = declaration->columns[declaration->vectors[0].column].name;
    return !failed(error);
}

Content *content_open(Shadows *shadows, Declaration *declaration, Rows *rows, Error *error) {
    static const SourceMethods METHODS = {read_one, read_each, release, read_backlog,
                                          changed_since};
    Content *content = allocate(1, sizeof *content, error);
    if (!content) return NULL;
    const VectorColumn *column = &declaration->vectors[0];
    *content = (Content){
        {&METHODS, NULL, column->element, column->dim}, shadows, declaration, .rows = rows};
    if (adopt_columns(content, error)) return content;
    release(&content->source);
    return NULL;
}
