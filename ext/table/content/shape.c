#include "table/content/shape.h"

static const char *text_at(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static bool copy_column(Columns *columns, Column column, Error *error) {
    column.name = sqlite3_mprintf("%s", column.name);
    column.type = sqlite3_mprintf("%s", column.type);
    column.collation = sqlite3_mprintf("%s", column.collation);
    if (column.name && column.type && column.collation && array_push(columns, column, error))
        return true;
    column_free(&column);
    return fail_memory(error);
}

static void free_columns(Columns *columns) {
    for (size_t i = 0; i < columns->count; i++) column_free(&columns->items[i]);
    array_free(columns);
}

static int find_column(const Shape *shape, const char *name) {
    for (size_t i = 0; i < shape->columns.count; i++)
        if (sqlite3_stricmp(shape->columns.items[i].name, name) == 0) return (int)i;
    return -1;
}

static bool read_table(Shape *shape, const Owner *owner, const char *table, bool *strict,
                       Error *error) {
    sqlite3_stmt *row =
        host_prepare(owner->db, error,
                     "SELECT name, sql FROM \"%w\".sqlite_schema WHERE type = 'table'"
                     " AND rootpage > 0 AND name = %Q COLLATE NOCASE",
                     owner->schema, table);
    if (host_step(row, error)) {
        const char *options = strrchr(text_at(row, 1), ')');
        *strict = options && sqlite3_strlike("%STRICT%", options, 0) == 0;
        if (!(shape->table = sqlite3_mprintf("%s", text_at(row, 0)))) fail_memory(error);
    }
    sqlite3_finalize(row);
    return shape->table ||
           fail(error, ERROR_INPUT, "\"%.100s\" is not an ordinary table of \"%.40s\"", table,
                owner->schema);
}

/* A declared type can be any text, so it is replaced by the plain name of its affinity. */
static void set_plain_type(Column *column, bool strict) {
    if (strict && sqlite3_stricmp(column->type, "ANY") == 0) column->type = "";
    column_set_affinity(column);
    switch (column->affinity) {
    case AFFINITY_BLOB: column->type = *column->type ? "BLOB" : ""; break;
    case AFFINITY_TEXT: column->type = "TEXT"; break;
    case AFFINITY_NUMERIC:
        column->type = sqlite3_strlike("%INT%", column->type, 0) == 0 ? "INTEGER"
                       : column_has_real_affinity(column)             ? "REAL"
                                                                      : "NUMERIC";
        break;
    }
}

/* This sets `key` and `rowid_name` from any primary key. read_indexes tells which is right. */
static bool read_columns(Shape *shape, const Owner *owner, const char *vector, bool strict,
                         Error *error) {
    enum { NAME = 1, TYPE = 2, PLACE_IN_KEY = 5, GENERATED = 6 };
    sqlite3_stmt *row = host_prepare(owner->db, error, "PRAGMA \"%w\".table_xinfo(%Q)",
                                     owner->schema, shape->table);
    int key_parts = 0;
    while (host_step(row, error)) {
        Column column = {(char *)text_at(row, NAME), .type = (char *)text_at(row, TYPE)};
        int code =
            sqlite3_table_column_metadata(owner->db, owner->schema, shape->table, column.name, NULL,
                                          (const char **)&column.collation, NULL, NULL, NULL);
        bool in_key = sqlite3_column_int(row, PLACE_IN_KEY);
        if (in_key && key_parts++ == 0 && !(shape->rowid_name = sqlite3_mprintf("%s", column.name)))
            fail_memory(error);
        if (sqlite3_stricmp(column.name, vector) == 0)
            shape->vector_is_generated = sqlite3_column_int(row, GENERATED);
        if (!host_ok(owner->db, code, error) || declaration_reserves(owner->name, column.name))
            continue;
        if (in_key) shape->key = (int)shape->columns.count;
        set_plain_type(&column, strict);
        copy_column(&shape->columns, column, error);
    }
    if (key_parts != 1) shape->key = ROWID;
    sqlite3_finalize(row);
    return !failed(error);
}

enum { PART_NAME = 2, PART_COLLATION = 4, PART_IS_KEY = 5 }; /* the columns of index_xinfo */

static sqlite3_stmt *list_parts(const Owner *owner, const char *index, Error *error) {
    return host_prepare(owner->db, error, "PRAGMA \"%w\".index_xinfo(%Q)", owner->schema, index);
}

/* An index serves the column that it starts with, if it has that column's collation. */
static void note_index(Shape *shape, const Owner *owner, const char *index, bool unique,
                       Error *error) {
    sqlite3_stmt *part = list_parts(owner, index, error);
    int first = host_step(part, error) ? find_column(shape, text_at(part, PART_NAME)) : -1;
    Column *column = first < 0 ? NULL : &shape->columns.items[first];
    if (column && sqlite3_stricmp(column->collation, text_at(part, PART_COLLATION)) == 0) {
        column->indexed = true;
        column->unique |=
            unique && !(host_step(part, error) && sqlite3_column_int(part, PART_IS_KEY));
    }
    sqlite3_finalize(part);
}

/* A primary key that has no index is the rowid. */
static bool read_indexes(Shape *shape, const Owner *owner, Error *error) {
    enum { NAME = 1, UNIQUE = 2, ORIGIN = 3, PARTIAL = 4 };
    sqlite3_stmt *row =
        host_prepare(owner->db, error, "PRAGMA \"%w\".index_list(%Q)", owner->schema, shape->table);
    bool key_has_index = false;
    while (host_step(row, error)) {
        key_has_index |= strcmp(text_at(row, ORIGIN), "pk") == 0;
        if (!sqlite3_column_int(row, PARTIAL))
            note_index(shape, owner, text_at(row, NAME), sqlite3_column_int(row, UNIQUE), error);
    }
    sqlite3_finalize(row);
    if (key_has_index) {
        sqlite3_free(shape->rowid_name);
        shape->rowid_name = NULL;
    } else if (shape->key != ROWID) {
        shape->columns.items[shape->key].unique = true;
        shape->rowid_alias = shape->key;
        shape->key = ROWID;
    }
    return !failed(error);
}

/* Given a table's name, index_xinfo describes its primary key, but only if it is WITHOUT ROWID. */
static bool read_primary_key(Shape *shape, const Owner *owner, Error *error) {
    sqlite3_stmt *part = list_parts(owner, shape->table, error);
    while (host_step(part, error) && sqlite3_column_int(part, PART_IS_KEY)) {
        Column column = {(char *)text_at(part, PART_NAME), "",
                         .collation = (char *)text_at(part, PART_COLLATION)};
        int shown = find_column(shape, column.name);
        if (shown >= 0) column.type = shape->columns.items[shown].type;
        copy_column(&shape->primary_key, column, error);
    }
    sqlite3_finalize(part);
    return !failed(error);
}

static bool check_columns(const Shape *shape, const char *vector, Error *error) {
    int rowid = find_column(shape, "rowid");
    if (rowid >= 0 && rowid != shape->rowid_alias)
        return fail(error, ERROR_INPUT,
                    "\"%.100s\" has a column named \"rowid\" that is not its INTEGER PRIMARY KEY",
                    shape->table);
    return shape->vector >= 0 ||
           fail(error, ERROR_INPUT, "\"%.100s\" has no column \"%.100s\"", shape->table, vector);
}

bool shape_read(Shape *shape, const Owner *owner, const char *table, const char *vector,
                Error *error) {
    *shape = (Shape){.key = ROWID, .rowid_alias = ROWID};
    bool strict = false;
    if (!read_table(shape, owner, table, &strict, error) ||
        !read_columns(shape, owner, vector, strict, error) || !read_indexes(shape, owner, error) ||
        !read_primary_key(shape, owner, error))
        return false;
    shape->vector = find_column(shape, vector);
    return check_columns(shape, vector, error);
}

void shape_free(Shape *shape) {
    sqlite3_free(shape->table);
    sqlite3_free(shape->rowid_name);
    free_columns(&shape->columns);
    free_columns(&shape->primary_key);
    *shape = (Shape){0};
}

bool shape_declare(const Shape *shape, Declaration *declaration, Error *error) {
    Columns copies = {0};
    for (size_t i = 0; i < shape->columns.count; i++)
        copy_column(&copies, shape->columns.items[i], error);
    if (failed(error) || !copies.items) {
        free_columns(&copies);
        return false;
    }
    copies.items[shape->vector].is_vector = true;
    column_free(declaration->columns);
    deallocate(declaration->columns);
    declaration->columns = copies.items;
    declaration->count = (int)copies.count;
    declaration->vectors[0].column = shape->vector;
    declaration->key = shape->key;
    declaration->rowid_alias = shape->rowid_alias;
    return true;
}

bool shape_refresh(const Shape *shape, Declaration *declaration) {
    if ((size_t)declaration->count != shape->columns.count || declaration->key != shape->key ||
        declaration->rowid_alias != shape->rowid_alias ||
        declaration->vectors[0].column != shape->vector)
        return false;
    for (int i = 0; i < declaration->count; i++) {
        Column *declared = &declaration->columns[i];
        const Column *now = &shape->columns.items[i];
        if (sqlite3_stricmp(declared->name, now->name) || declared->affinity != now->affinity ||
            sqlite3_stricmp(declared->collation, now->collation))
            return false;
        declared->unique = now->unique;
        declared->indexed = now->indexed;
    }
    return true;
}
