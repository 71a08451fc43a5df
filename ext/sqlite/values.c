#include "sqlite/values.h"

static const char POINTER_TYPE[] = "vecsim values";

bool value_borrow(sqlite3_value *source, Value *value, Error *error) {
    *value = (Value){.type = sqlite3_value_type(source)};
    if (value->type == SQLITE_INTEGER) value->integer = sqlite3_value_int64(source);
    if (value->type == SQLITE_FLOAT) value->real = sqlite3_value_double(source);
    if (!value_has_bytes(*value)) return true;
    size_t size;
    value->bytes = value_bytes(source, &size, error);
    value->size = (uint32_t)size;
    return value->bytes != NULL;
}

static int bind(sqlite3_stmt *statement, int at, Value value) {
    int size = (int)value.size;
    switch (value.type) {
    case SQLITE_INTEGER: return sqlite3_bind_int64(statement, at, value.integer);
    case SQLITE_FLOAT: return sqlite3_bind_double(statement, at, value.real);
    case SQLITE_TEXT: return sqlite3_bind_text(statement, at, value.bytes, size, SQLITE_STATIC);
    case SQLITE_BLOB: return sqlite3_bind_blob(statement, at, value.bytes, size, SQLITE_STATIC);
    default: return sqlite3_bind_null(statement, at);
    }
}

bool value_bind(sqlite3_stmt *statement, int parameter, Value value, Error *error) {
    return host_ok(sqlite3_db_handle(statement), bind(statement, parameter, value), error);
}

void value_return(sqlite3_context *context, Value value) {
    int size = (int)value.size;
    switch (value.type) {
    case SQLITE_INTEGER: sqlite3_result_int64(context, value.integer); break;
    case SQLITE_FLOAT: sqlite3_result_double(context, value.real); break;
    case SQLITE_TEXT: sqlite3_result_text(context, value.bytes, size, SQLITE_TRANSIENT); break;
    case SQLITE_BLOB: sqlite3_result_blob(context, value.bytes, size, SQLITE_TRANSIENT); break;
    default: break;
    }
}

/* In a list, a value holds the offset of its bytes in place of a pointer. That stays valid when the
 * buffer grows, and lets two lists be compared byte for byte. */
bool values_add(ValueList *list, Value value, Error *error) {
    if (value_has_bytes(value)) {
        if (!buffer_append(&list->bytes, value.bytes, value.size, error)) return false;
        value.integer = (int64_t)(list->bytes.size - value.size);
    }
    return array_push(&list->values, value, error);
}

bool values_copy(ValueList *list, sqlite3_value *source, Error *error) {
    Value value;
    return value_borrow(source, &value, error) && values_add(list, value, error);
}

bool values_copy_in(ValueList *list, sqlite3_value *in, Error *error) {
    sqlite3_value *item;
    int code = sqlite3_vtab_in_first(in, &item);
    for (; code == SQLITE_OK && item; code = sqlite3_vtab_in_next(in, &item))
        if (!values_copy(list, item, error)) return false;
    return host_ok(NULL, code, error);
}

Value values_get(const ValueList *list, size_t index) {
    Value value = list->values.items[index];
    if (value_has_bytes(value)) value.bytes = list->bytes.bytes + value.integer;
    return value;
}

bool values_equal(const ValueList *a, const ValueList *b) {
    return array_equal(&a->values, &b->values) && buffer_equal(&a->bytes, &b->bytes);
}

void values_free(ValueList *list) {
    array_free(&list->values);
    buffer_free(&list->bytes);
}

bool values_bind(sqlite3_stmt *statement, int parameter, const ValueList *list, Error *error) {
    int code = sqlite3_bind_pointer(statement, parameter, (void *)list, POINTER_TYPE, NULL);
    return host_ok(sqlite3_db_handle(statement), code, error);
}

typedef struct {
    const ValueList *list;
    size_t read;
} Reader;

static bool reader_open(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error) {
    (void)db;
    ((Reader *)state)->list = sqlite3_value_pointer(arguments[0], POINTER_TYPE);
    return ((Reader *)state)->list || fail(error, ERROR_INPUT, "is for vecsim's own use");
}

static bool reader_next(void *state, Error *error) {
    (void)error;
    Reader *reader = state;
    return ++reader->read <= values_count(reader->list);
}

static void reader_column(void *state, sqlite3_context *context, int column) {
    const Reader *reader = state;
    if (column == 0) value_return(context, values_get(reader->list, reader->read - 1));
}

const RowSource VECSIM_VALUES = {
    .name = "vecsim_values",
    .schema = "CREATE TABLE x(value, list HIDDEN)",
    .columns = 1,
    .least = 1,
    .most = 1,
    .direct_only = true,
    .copies_first = true,
    .takes_pointer = true,
    .state_size = sizeof(Reader),
    .open = reader_open,
    .next = reader_next,
    .column = reader_column,
};
