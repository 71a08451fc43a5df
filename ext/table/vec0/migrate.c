/* Only the shadow tables change. The virtual table stays as it was declared, and so do the views
 * and triggers that name it. */
#include "table/vec0/migrate.h"

#include "table/atomic.h"
#include "table/transaction.h"
#include "table/vec0/guard.h"
#include "table/vec0/integrity.h"
#include "table/vec0/layout.h"

/* The rowids of rows that were deleted must still not be used again. */
static bool copy_rows(Table *table, const Reader *old, Error *error) {
    const Declaration *declaration = &table->declaration;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql,
                        "UPDATE \"%w\".sqlite_sequence SET name = '%q_rows' "
                        "WHERE name = '%q_%srowids';",
                        table->owner.schema, table->owner.name, table->owner.name,
                        layout_prefix(true));
    sql_expand(&table->shadows, sql, "INSERT INTO #rows SELECT rowid");
    for (int i = 0; i < declaration->count; i++)
        if (!declaration->columns[i].is_vector && i != declaration->rowid_alias)
            sqlite3_str_appendf(sql, ", t.\"%w\"", declaration->columns[i].name);
    sqlite3_str_appendf(sql, " FROM %s t", old->rows);
    return sql_run_built(&table->shadows, sql, error);
}

typedef struct {
    StoredVectors *to;
    const Buffer *bytes; /* of the vector that is being visited, as both formats store it */
} Copy;

static bool copy_vector(void *context, int64_t rowid, const float *vector, Error *error) {
    (void)vector;
    const Copy *copy = context;
    return vectors_insert(copy->to, rowid, copy->bytes->bytes, error);
}

static bool copy_vectors(Table *table, Reader *old, Error *error) {
    for (int i = 0; i < table->declaration.vector_count; i++) {
        Copy copy = {table_vectors(table, i), &old->vectors[i].bytes};
        if (!reader_each_checked(old, i, copy_vector, &copy, error)) return false;
    }
    return true;
}

/* The old tables are emptied before the codes are made, which can then have their pages. */
static bool convert(Table *table, void *old, Error *error) {
    table->transaction.format_checked = false;
    return layout_retire(&table->shadows, error) && table_create(table, error) &&
           guard_create(&table->shadows, table->owner.name, error) &&
           copy_rows(table, old, error) && copy_vectors(table, old, error) &&
           layout_empty_retired(&table->shadows, error) && transaction_check_format(table, error) &&
           state_note_write(&table->state, error) &&
           transaction_rebuild(table, PROGRESS_AUTO, error);
}

bool migrate(Reader *reader, Error *error) {
    Table *table = reader->table;
    if (reader->cursors)
        return fail(error, ERROR_INPUT, "cannot migrate while a statement is reading the table");
    if (!reader_check_slots(reader, error)) return false;
    reader_forget(reader);
    reader_detach(reader);
    Reader *old = reader_new(table, reader->fields, true, error);
    bool done = old && atomic_run(table, STEP_UNFORESEEN, convert, old, error);
    reader_free(old);
    if (done)
        reader_free(reader);
    else
        reader_attach(reader);
    return done;
}
