#include "table/store/vectors.h"

enum {
    MOST_STEPS = 3, /* a seek is quicker than stepping over more rows than this */
    PAGE_HEADER = 8,
    CELL_OVERHEAD = 16, /* a pointer, a length, a rowid of up to six bytes and a record header */
    ROW_OVERHEAD = 64,  /* what a row takes in the other shadow tables, besides its planes */
};

bool vectors_define(StoredVectors *vectors, Defining how, Error *error) {
    return sql_define(vectors->shadows, how, "@vectors", "head BLOB", error) &&
           sql_define(vectors->shadows, how, "@rests", "rest BLOB", error);
}

static size_t stored_size(const StoredVectors *vectors) {
    return elements_size(vectors->source.element, vectors->source.dim);
}

/* Deleting these would lose data, so 'rebuild' leaves them to the user. */
bool vectors_check_owners(StoredVectors *vectors, Error *error) {
    static const char ORPHANS[] =
        "SELECT id FROM @vectors WHERE id NOT IN (SELECT rowid FROM #rows)";
    static const char HEADLESS[] =
        "SELECT id FROM @rests WHERE id NOT IN (SELECT id FROM @vectors)";
    int64_t rowid;
    if (sql_integer(sql_query(vectors->shadows, error, ORPHANS), &rowid, error))
        return fail_damaged_vector(rowid, "has lost its row", error);
    if (sql_integer(sql_query(vectors->shadows, error, HEADLESS), &rowid, error))
        return fail_damaged_vector(rowid, "has lost its start", error);
    return !failed(error);
}

bool vectors_are_none(StoredVectors *vectors, Error *error) {
    int64_t rowid;
    return !sql_integer(sql_query(vectors->shadows, error, "SELECT id FROM @vectors"), &rowid,
                        error) &&
           !failed(error);
}

/* Reading */

static bool append_piece(StoredVectors *vectors, sqlite3_stmt *row, int column, Error *error) {
    Value piece;
    return sql_blob(row, column, &piece, error) &&
           buffer_append(&vectors->bytes, piece.bytes, piece.size, error);
}

/* Turns the pieces that have been read into floats. */
static const float *unpack(StoredVectors *vectors, int64_t rowid, Error *error) {
    const VectorSource *source = &vectors->source;
    if (vectors->bytes.size != stored_size(vectors))
        fail_damaged_vector(rowid, "has the wrong size", error);
    if (failed(error) || !array_reserve(&vectors->floats, (size_t)source->dim, error)) return NULL;
    return elements_unpack(source->element, vectors->floats.items, vectors->bytes.bytes,
                           source->dim);
}

static bool read_piece(StoredVectors *vectors, sqlite3_stmt *row, Error *error) {
    bool found = host_step(row, error) && append_piece(vectors, row, 0, error);
    sqlite3_reset(row);
    return found;
}

static const float *read_one(VectorSource *source, int64_t rowid, Error *error) {
    StoredVectors *vectors = (StoredVectors *)source;
    vectors->bytes.size = 0;
    Value id = INTEGER(rowid);
    if (!read_piece(
            vectors,
            sql_query(vectors->shadows, error, "SELECT head FROM @vectors WHERE id = ?", id),
            error))
        return NULL;
    if (vectors->bytes.size < stored_size(vectors))
        read_piece(vectors,
                   sql_query(vectors->shadows, error, "SELECT rest FROM @rests WHERE id = ?", id),
                   error);
    return unpack(vectors, rowid, error);
}

static bool read_each(VectorSource *source, VectorVisitor *visit, void *context, Error *error) {
    StoredVectors *vectors = (StoredVectors *)source;
    sqlite3_stmt *heads =
        sql_query(vectors->shadows, error, "SELECT id, head FROM @vectors ORDER BY id");
    sqlite3_stmt *rests =
        sql_query(vectors->shadows, error, "SELECT id, rest FROM @rests ORDER BY id");
    bool has_rest = host_step(rests, error);
    while (host_step(heads, error)) {
        int64_t rowid = sqlite3_column_int64(heads, 0);
        vectors->bytes.size = 0;
        append_piece(vectors, heads, 1, error);
        for (; has_rest && sqlite3_column_int64(rests, 0) <= rowid;
             has_rest = host_step(rests, error))
            if (sqlite3_column_int64(rests, 0) == rowid) append_piece(vectors, rests, 1, error);
        const float *vector = unpack(vectors, rowid, error);
        if (!vector || !visit(context, rowid, vector, error)) break;
    }
    sqlite3_reset(heads);
    sqlite3_reset(rests);
    return !failed(error);
}

static void step_walk(PieceWalk *walk, Error *error) {
    walk->ended = !host_step(walk->row, error);
    if (!walk->ended) walk->id = sqlite3_column_int64(walk->row, 0);
}

/* Appends the row's piece, if it has one. */
static bool walk_to(StoredVectors *vectors, PieceWalk *walk, const char *query, int64_t rowid,
                    Error *error) {
    bool near =
        walk->row && rowid >= walk->sought &&
        (walk->ended || rowid <= walk->id || (uint64_t)rowid - (uint64_t)walk->id <= MOST_STEPS);
    if (!walk->row) {
        sqlite3_str *sql = sqlite3_str_new(NULL);
        sql_expand(vectors->shadows, sql, query);
        if (!(walk->row = sql_borrow_built(vectors->shadows, sql, error))) return false;
    }
    if (!near) {
        sqlite3_reset(walk->row);
        value_bind(walk->row, 1, INTEGER(rowid), error);
        step_walk(walk, error);
    }
    walk->sought = rowid;
    while (!walk->ended && walk->id < rowid) step_walk(walk, error);
    return !walk->ended && walk->id == rowid && append_piece(vectors, walk->row, 1, error);
}

/* The first is read alone, as a look-up has no second. */
const float *vectors_walk(StoredVectors *vectors, VectorWalk *walk, int64_t rowid, Error *error) {
    static const char HEADS[] = "SELECT id, head FROM @vectors WHERE id >= ? ORDER BY id";
    static const char RESTS[] = "SELECT id, rest FROM @rests WHERE id >= ? ORDER BY id";
    if (!walk->begun) {
        walk->begun = true;
        return read_one(&vectors->source, rowid, error);
    }
    vectors->bytes.size = 0;
    if (!walk_to(vectors, &walk->heads, HEADS, rowid, error)) return NULL;
    if (vectors->bytes.size < stored_size(vectors))
        walk_to(vectors, &walk->rests, RESTS, rowid, error);
    return unpack(vectors, rowid, error);
}

void vectors_end_walk(StoredVectors *vectors, VectorWalk *walk) {
    sql_give_back(vectors->shadows, walk->heads.row);
    sql_give_back(vectors->shadows, walk->rests.row);
    *walk = (VectorWalk){0};
}

static void release(VectorSource *source) {
    StoredVectors *vectors = (StoredVectors *)source;
    buffer_free(&vectors->bytes);
    array_free(&vectors->floats);
    deallocate(vectors);
}

StoredVectors *vectors_open(Shadows *shadows, const char *column, ElementType element, int dim,
                            Error *error) {
    static const SourceMethods METHODS = {read_one, read_each, .close = release};
    StoredVectors *vectors = allocate(1, sizeof *vectors, error);
    if (vectors) *vectors = (StoredVectors){{&METHODS, column, element, dim}, .shadows = shadows};
    return vectors;
}

/* Writing */

/* A second piece costs a second read, so it is used only where whole vectors would take the file
 * past 1.65 times the float32 bytes, or 0.95 times with float16. A row longer than a page is split
 * by SQLite, and wastes less than that. */
static size_t head_size(const StoredVectors *vectors) {
    size_t page = vectors->page_size;
    size_t size = stored_size(vectors), room = page - PAGE_HEADER;
    size_t per_page = room / (size + CELL_OVERHEAD);
    size_t allowed = size * (vectors->source.element == ELEMENT_FLOAT16 ? 135 : 138) / 100;
    if (per_page == 0 || size < page / 8 || page / per_page + ROW_OVERHEAD <= allowed) return size;
    return (room / (per_page + 1) - CELL_OVERHEAD) / 4 * 4;
}

static bool learn_page_size(StoredVectors *vectors, Error *error) {
    int64_t page = 0;
    sqlite3_stmt *pragma = host_prepare(shadows_db(vectors->shadows), error,
                                        "PRAGMA \"%w\".page_size", vectors->shadows->owner->schema);
    sql_integer(pragma, &page, error);
    sqlite3_finalize(pragma);
    /* A wrong page size only wastes space, so a forbidden PRAGMA need not stop the write. */
    if (sql_was_forbidden(error)) error_clear(error);
    if (!failed(error)) vectors->page_size = page ? (size_t)page : 4096;
    return !failed(error);
}

bool vectors_insert(StoredVectors *vectors, int64_t rowid, const uint8_t *bytes, Error *error) {
    if (!vectors->page_size && !learn_page_size(vectors, error)) return false;
    size_t head = head_size(vectors), rest = stored_size(vectors) - head;
    return sql_execute(vectors->shadows, error, "REPLACE INTO @vectors VALUES (?, ?)",
                       INTEGER(rowid), BLOB_OF(bytes, head)) &&
           (!rest || sql_execute(vectors->shadows, error, "REPLACE INTO @rests VALUES (?, ?)",
                                 INTEGER(rowid), BLOB_OF(bytes + head, rest)));
}

bool vectors_delete(StoredVectors *vectors, int64_t rowid, Error *error) {
    return sql_execute(vectors->shadows, error, "DELETE FROM @vectors WHERE id = ?",
                       INTEGER(rowid)) &&
           sql_execute(vectors->shadows, error, "DELETE FROM @rests WHERE id = ?", INTEGER(rowid));
}
