#include "table/vectors.h"

#include "kernel/arithmetic.h"
#include "kernel/kernel.h"

enum {
    PAGE_HEADER = 8,
    CELL_OVERHEAD = 16, /* a pointer, a length, a rowid of up to six bytes and a record header */
    ROW_OVERHEAD = 64,  /* what a row takes in the other shadow tables, besides its planes */
};

bool vectors_create(Table *table, Error *error) {
    return sql_define(table, DEFINE_NEW, "@vectors", "head BLOB", error) &&
           sql_define(table, DEFINE_NEW, "@rests", "rest BLOB", error);
}

bool vectors_accept(const Table *table, Vector *vector, sqlite3_value *value, Error *error) {
    const Declaration *declaration = &table->declaration;
    return vector_read(vector, value, error) &&
           (check_same_dim(declaration->dim, vector->dim, error) ||
            advise(error, "; the column \"%.60s\" is declared with %d",
                   declaration->columns[declaration->vector].name, declaration->dim));
}

static size_t stored_size(const Table *table) {
    return (size_t)table->declaration.dim * (table->declaration.half ? 2 : 4);
}

static bool damaged(int64_t rowid, const char *how, Error *error) {
    return fail(error, ERROR_CORRUPT,
                "the table is damaged: the vector of rowid %lld %s; set it anew", (long long)rowid,
                how);
}

bool vectors_check(const Table *table, int64_t rowid, const float *vector, Error *error) {
    return vector_find_nonfinite(vector, table->declaration.dim) < 0 ||
           damaged(rowid, "is not finite", error);
}

/* Deleting these would lose data, so 'rebuild' leaves them to the user. */
bool vectors_check_owners(Table *table, Error *error) {
    static const char ORPHANS[] =
        "SELECT id FROM @vectors WHERE id NOT IN (SELECT rowid FROM @rows)";
    static const char HEADLESS[] =
        "SELECT id FROM @rests WHERE id NOT IN (SELECT id FROM @vectors)";
    int64_t rowid;
    if (sql_integer(sql_query(table, error, ORPHANS), &rowid, error))
        return damaged(rowid, "has lost its row", error);
    if (sql_integer(sql_query(table, error, HEADLESS), &rowid, error))
        return damaged(rowid, "has lost its start", error);
    return !failed(error);
}

/* Turns table->stored into floats. */
static const float *widen(Table *table, Error *error) {
    if (!table->declaration.half) return BUFFER_ITEMS(float, &table->stored);
    int dim = table->declaration.dim;
    if (!buffer_reserve(&table->widened, (size_t)dim * sizeof(float), error)) return NULL;
    float *floats = BUFFER_ITEMS(float, &table->widened);
    kernels.elements->from_halves(floats, BUFFER_ITEMS(uint16_t, &table->stored), dim);
    return floats;
}

/* The bytes to store. */
static const uint8_t *narrow(Table *table, const float *vector, Error *error) {
    if (!table->declaration.half) return (const uint8_t *)vector;
    table->stored.size = 0;
    uint16_t *halves = buffer_extend(&table->stored, stored_size(table), error);
    if (halves) kernels.elements->to_halves(halves, vector, table->declaration.dim);
    return (const uint8_t *)halves;
}

const float *vectors_round(Table *table, const float *vector, Error *error) {
    if (!table->declaration.half) return vector;
    const float *rounded = narrow(table, vector, error) ? widen(table, error) : NULL;
    int at = rounded ? vector_find_nonfinite(rounded, table->declaration.dim) : -1;
    if (at < 0) return rounded;
    fail(error, ERROR_INPUT, "element %d, %g, is beyond float16, whose largest value is 65504", at,
         vector[at]);
    return NULL;
}

static bool append_piece(Table *table, sqlite3_stmt *row, int column, Error *error) {
    Value piece;
    return sql_blob(row, column, &piece, error) &&
           buffer_append(&table->stored, piece.bytes, piece.size, error);
}

static const float *complete(Table *table, int64_t rowid, Error *error) {
    if (table->stored.size != stored_size(table)) damaged(rowid, "has the wrong size", error);
    return failed(error) ? NULL : widen(table, error);
}

static bool read_piece(Table *table, sqlite3_stmt *row, Error *error) {
    bool found = host_step(row, error) && append_piece(table, row, 0, error);
    sqlite3_reset(row);
    return found;
}

const float *vectors_read(Table *table, int64_t rowid, Error *error) {
    table->stored.size = 0;
    Value id = INTEGER(rowid);
    if (!read_piece(table, sql_query(table, error, "SELECT head FROM @vectors WHERE id = ?", id),
                    error))
        return NULL;
    if (table->stored.size < stored_size(table))
        read_piece(table, sql_query(table, error, "SELECT rest FROM @rests WHERE id = ?", id),
                   error);
    return complete(table, rowid, error);
}

bool vectors_each(Table *table, VectorVisitor *visit, void *context, Error *error) {
    sqlite3_stmt *heads = sql_query(table, error, "SELECT id, head FROM @vectors ORDER BY id");
    sqlite3_stmt *rests = sql_query(table, error, "SELECT id, rest FROM @rests ORDER BY id");
    bool has_rest = host_step(rests, error);
    while (host_step(heads, error)) {
        int64_t rowid = sqlite3_column_int64(heads, 0);
        table->stored.size = 0;
        append_piece(table, heads, 1, error);
        for (; has_rest && sqlite3_column_int64(rests, 0) <= rowid;
             has_rest = host_step(rests, error))
            if (sqlite3_column_int64(rests, 0) == rowid) append_piece(table, rests, 1, error);
        const float *vector = complete(table, rowid, error);
        if (!vector || !visit(context, rowid, vector, error)) break;
    }
    sqlite3_reset(heads);
    sqlite3_reset(rests);
    return !failed(error);
}

/* A second piece costs a second read, so it is used only where whole vectors would take the file
 * past 1.65 times the float32 bytes, or 0.95 times with float16. A row longer than a page is split
 * by SQLite, and wastes less than that. */
static size_t choose_head_size(const Table *table, size_t page) {
    size_t size = stored_size(table), room = page - PAGE_HEADER;
    size_t per_page = room / (size + CELL_OVERHEAD);
    size_t allowed = size * (table->declaration.half ? 135 : 138) / 100;
    if (per_page == 0 || size < page / 8 || page / per_page + ROW_OVERHEAD <= allowed) return size;
    return (room / (per_page + 1) - CELL_OVERHEAD) / 4 * 4;
}

static bool learn_head_size(Table *table, Error *error) {
    int64_t page = 0;
    sqlite3_stmt *pragma = host_prepare(table->db, error, "PRAGMA \"%w\".page_size", table->schema);
    sql_integer(pragma, &page, error);
    sqlite3_finalize(pragma);
    /* Any head size is right, so an authorizer that forbids PRAGMA need not stop the write. */
    if (sql_was_forbidden(error)) error_clear(error);
    if (!failed(error)) table->head_size = choose_head_size(table, page ? (size_t)page : 4096);
    return !failed(error);
}

bool vectors_insert(Table *table, int64_t rowid, const float *vector, Error *error) {
    if (!table->head_size && !learn_head_size(table, error)) return false;
    const uint8_t *bytes = narrow(table, vector, error);
    size_t head = table->head_size, rest = stored_size(table) - head;
    return bytes &&
           sql_execute(table, error, "REPLACE INTO @vectors VALUES (?, ?)", INTEGER(rowid),
                       BLOB_OF(bytes, head)) &&
           (!rest || sql_execute(table, error, "REPLACE INTO @rests VALUES (?, ?)", INTEGER(rowid),
                                 BLOB_OF(bytes + head, rest)));
}

bool vectors_delete(Table *table, int64_t rowid, Error *error) {
    return sql_execute(table, error, "DELETE FROM @vectors WHERE id = ?", INTEGER(rowid)) &&
           sql_execute(table, error, "DELETE FROM @rests WHERE id = ?", INTEGER(rowid));
}
