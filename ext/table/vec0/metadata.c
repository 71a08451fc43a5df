/* In a chunk, a boolean is one bit, counted from the least significant, and a number is an int64 or
 * a double. A text is its length as an int32 and then its first 12 bytes of UTF-8; a longer one is
 * whole in %_metadatatextNN(rowid, data).
 *
 * substr() would load the chunk again for every row, so a function keeps it for the statement. */
#include "table/vec0/metadata.h"

#include "table/vec0/layout.h"

enum { KEPT_CHUNKS = 256 };

typedef struct {
    int32_t length;
    char start[12];
} TextSlot;

/* The arguments, of which those before the rowid are constants. */
enum { AT_SCHEMA, AT_TABLE, AT_NUMBER, AT_TYPE, AT_ROWID, AT_CHUNK, AT_OFFSET, ARGUMENTS };

typedef struct {
    int64_t id;
    Buffer bytes;
} KeptChunk;

typedef struct {
    sqlite3_stmt *chunk_query, *text_query;
    KeptChunk chunks[KEPT_CHUNKS]; /* by the remainder of the id */
} Column;

void metadata_append_value(sqlite3_str *sql, const Owner *owner, Field field) {
    sqlite3_str_appendf(sql, "vecsim_metadata(%Q, %Q, %d, %d, r.rowid, r.chunk_id, r.chunk_offset)",
                        owner->schema, owner->name, field.number, field.type);
}

static void column_free(void *pointer) {
    Column *column = pointer;
    sqlite3_finalize(column->chunk_query);
    sqlite3_finalize(column->text_query);
    for (size_t i = 0; i < KEPT_CHUNKS; i++) buffer_free(&column->chunks[i].bytes);
    deallocate(column);
}

static int64_t integer_at(const Call *call, int at) {
    return sqlite3_value_int64(call->arguments[at]);
}

/* Moves to the row of the column's shadow table of this kind. The caller resets the query. */
static bool find_data(const Call *call, sqlite3_stmt **query, const char *kind, int64_t rowid) {
    size_t length;
    if (!*query) {
        const char *schema = value_text(call->arguments[AT_SCHEMA], &length, call->error);
        const char *table = value_text(call->arguments[AT_TABLE], &length, call->error);
        if (!schema || !table) return false;
        *query = host_prepare(call_db(call), call->error,
                              "SELECT m.data FROM \"%w\".\"%w_metadata%s%02d\" m WHERE rowid = ?",
                              schema, table, kind, (int)integer_at(call, AT_NUMBER));
    }
    return *query && value_bind(*query, 1, INTEGER(rowid), call->error) &&
           host_step(*query, call->error);
}

/* It is empty if the chunk is missing. */
static const Buffer *load_chunk(const Call *call, Column *column) {
    int64_t id = integer_at(call, AT_CHUNK);
    KeptChunk *kept = &column->chunks[(uint64_t)id % KEPT_CHUNKS];
    if (kept->id == id && kept->bytes.size) return &kept->bytes;
    kept->id = id;
    kept->bytes.size = 0;
    Value data;
    if (find_data(call, &column->chunk_query, "chunks", id) &&
        sql_blob(column->chunk_query, 0, &data, call->error))
        buffer_append(&kept->bytes, data.bytes, data.size, call->error);
    sqlite3_reset(column->chunk_query);
    return &kept->bytes;
}

static bool fail_missing(const Call *call) {
    return fail_damaged_row(integer_at(call, AT_ROWID), "has lost its metadata", call->error);
}

static bool return_text(const Call *call, Column *column, const TextSlot *slot) {
    if (slot->length >= 0 && (size_t)slot->length <= sizeof slot->start) {
        sqlite3_result_text(call->context, slot->start, slot->length, SQLITE_TRANSIENT);
        return true;
    }
    bool found = find_data(call, &column->text_query, "text", integer_at(call, AT_ROWID)) &&
                 sqlite3_column_type(column->text_query, 0) == SQLITE_TEXT;
    if (found) sqlite3_result_value(call->context, sqlite3_column_value(column->text_query, 0));
    sqlite3_reset(column->text_query);
    return found || fail_missing(call);
}

static bool return_value(const Call *call, Column *column) {
    union {
        uint8_t bits;
        int64_t integer;
        double real;
        TextSlot text;
    } slot = {0};
    int64_t type = integer_at(call, AT_TYPE);
    uint64_t offset = (uint64_t)integer_at(call, AT_OFFSET);
    size_t size = type == TYPE_BOOLEAN ? 1 : type == TYPE_TEXT ? sizeof slot.text : sizeof(int64_t);
    uint64_t at = type == TYPE_BOOLEAN ? offset / 8 : offset;
    const Buffer *chunk = load_chunk(call, column);
    if (at >= chunk->size / size) return fail_missing(call);
    memcpy(&slot, chunk->bytes + at * size, size);
    if (type == TYPE_TEXT) return return_text(call, column, &slot.text);
    if (type == TYPE_FLOAT)
        sqlite3_result_double(call->context, slot.real);
    else
        sqlite3_result_int64(call->context,
                             type == TYPE_BOOLEAN ? slot.bits >> offset % 8 & 1 : slot.integer);
    return true;
}

/* vecsim_metadata(schema, table, number, type, rowid, chunk, offset) */
static bool vecsim_metadata(const Call *call) {
    Column *kept = sqlite3_get_auxdata(call->context, AT_TABLE);
    Column *column = kept ? kept : allocate(1, sizeof *column, call->error);
    bool ok = column && return_value(call, column);
    if (column && !kept) sqlite3_set_auxdata(call->context, AT_TABLE, column, column_free);
    return ok;
}

const Function METADATA_FUNCTIONS[] = {
    {"vecsim_metadata", ARGUMENTS, ARGUMENTS, DIRECT, .scalar = vecsim_metadata},
    {0},
};
