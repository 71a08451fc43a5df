#include "table/vec0/reader.h"

#include "base/checksum.h"
#include "table/query/snapshot.h"
#include "table/vec0/layout.h"
#include "table/vec0/metadata.h"

/* A subquery runs only if its column is used. A CAST gives the affinity that our column has. */
static void append_value(sqlite3_str *sql, const Reader *reader, Field field) {
    const Owner *owner = &reader->table->owner;
    switch (field.kind) {
    case FIELD_KEY:
        sqlite3_str_appendall(sql, field.type == TYPE_TEXT ? "r.id" : "r.rowid");
        return;
    case FIELD_AUXILIARY:
        sqlite3_str_appendf(sql,
                            "(SELECT value%02d FROM \"%w\".\"%w_auxiliary\" WHERE rowid = r.rowid)",
                            field.number, owner->schema, owner->name);
        return;
    case FIELD_PARTITION:
        sqlite3_str_appendf(sql,
                            "CAST((SELECT partition%02d FROM \"%w\".\"%w_%schunks\" c "
                            "WHERE c.chunk_id = r.chunk_id)",
                            field.number, owner->schema, owner->name,
                            layout_prefix(reader->retired));
        break;
    case FIELD_METADATA:
        sqlite3_str_appendall(sql, "CAST(");
        metadata_append_value(sql, owner, field);
        break;
    default: sqlite3_str_appendall(sql, "NULL"); return;
    }
    sqlite3_str_appendf(sql, " AS %s)", field_type_name(field.type));
}

static char *write_rows(const Reader *reader, Error *error) {
    const Declaration *declaration = &reader->table->declaration;
    const Owner *owner = &reader->table->owner;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "(SELECT r.rowid AS rowid");
    for (int i = 0; i < declaration->count; i++) {
        if (sqlite3_stricmp(declaration->columns[i].name, "rowid") == 0) continue;
        sqlite3_str_appendall(sql, ", ");
        append_value(sql, reader, reader->fields[i]);
        sqlite3_str_appendf(sql, " AS \"%w\"", declaration->columns[i].name);
    }
    sqlite3_str_appendf(sql, " FROM \"%w\".\"%w_%srowids\" r)", owner->schema, owner->name,
                        layout_prefix(reader->retired));
    return host_finish_text(sql, error);
}

Reader *reader_new(Table *table, const Field *fields, bool retired, Error *error) {
    Reader *reader = allocate(1, sizeof *reader, error);
    if (!reader) return NULL;
    size_t count = (size_t)table->declaration.count;
    *reader = (Reader){table, allocate(count, sizeof *fields, error), retired,
                       .fingerprint.owner = &table->owner};
    for (int i = 0; i < table->declaration.vector_count; i++)
        chunked_init(&reader->vectors[i], &table->indexes[i], &reader->fingerprint, retired);
    if (reader->fields) {
        memcpy(reader->fields, fields, count * sizeof *fields);
        if ((reader->rows = write_rows(reader, error))) return reader;
    }
    reader_free(reader);
    return NULL;
}

void reader_free(Reader *reader) {
    if (!reader) return;
    for (size_t i = 0; i < MAX_VECTOR_COLUMNS; i++) chunked_free(&reader->vectors[i]);
    fingerprint_free(&reader->fingerprint);
    sqlite3_free(reader->rows);
    deallocate(reader->fields);
    deallocate(reader);
}

/* Format 1 has no model and no calibration, and neither has this. The stamps that count are those
 * of the sources. */
static State fixed_state(const Owner *owner) {
    int64_t identity = (int64_t)(checksum(owner->name, strlen(owner->name), 0) | 1);
    return (State){.version = 1, .identity = identity, .stamp = 1, .recall = 1};
}

void reader_attach(Reader *reader) {
    Table *table = reader->table;
    table->state.fixed = fixed_state(&table->owner);
    table->rows.elsewhere = reader->rows;
    table->rows.stamped = true;
    for (int i = 0; i < table->declaration.vector_count; i++) {
        reader->own[i] = table->indexes[i].vectors;
        table->indexes[i].vectors = &reader->vectors[i].source;
    }
}

void reader_detach(Reader *reader) {
    Table *table = reader->table;
    table->state.fixed = (State){0};
    table->rows.elsewhere = NULL;
    for (int i = 0; i < table->declaration.vector_count; i++)
        table->indexes[i].vectors = reader->own[i];
}

Reader *reader_of(const Table *table) {
    if (!table->state.fixed.version) return NULL;
    return (Reader *)((char *)table->indexes[0].vectors - offsetof(Reader, vectors));
}

bool reader_check_known(const Reader *reader, Error *error) {
    const Declaration *declaration = &reader->table->declaration;
    for (int i = 0; i < declaration->count; i++)
        if (reader->fields[i].kind == FIELD_UNKNOWN)
            return fail(error, ERROR_INPUT,
                        "the column \"%.60s\" is in a format later than that of sqlite-vec 0.1.9: "
                        "with sqlite-vec, copy the rows to a table that has no INDEXED BY",
                        declaration->columns[i].name);
    return true;
}

void reader_forget(Reader *reader) {
    Table *table = reader->table;
    for (int i = 0; i < table->declaration.vector_count; i++) {
        snapshot_forget(&table->indexes[i], &table->state.fixed);
        chunked_forget(&reader->vectors[i]);
    }
}
