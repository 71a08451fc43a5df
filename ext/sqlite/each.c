/* vec_each(v): a table of (i, value); or in sqlite-vec's dialect, of (value) with i as its rowid.
 */
#include "sqlite/registry.h"
#include "sqlite/vector.h"

typedef struct {
    Vector vector;
    ElementType type;
    int at;
} Elements;

static bool each_open(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error) {
    (void)db;
    Elements *elements = state;
    elements->at = -1;
    return vector_read(&elements->vector, arguments[0], error);
}

static bool each_next(void *state, Error *error) {
    (void)error;
    Elements *elements = state;
    return ++elements->at < elements->vector.dim;
}

static void each_column(void *state, sqlite3_context *context, int column) {
    const Elements *elements = state;
    if (column == 0)
        sqlite3_result_int(context, elements->at);
    else
        sqlite3_result_double(context, elements->vector.values[elements->at]);
}

static void each_close(void *state) {
    vector_free(&((Elements *)state)->vector);
}

const RowSource VEC_EACH = {
    .name = "vec_each",
    .schema = "CREATE TABLE x(i INTEGER, value REAL, vec_each HIDDEN)",
    .columns = 2,
    .least = 1,
    .most = 1,
    .state_size = sizeof(Elements),
    .open = each_open,
    .next = each_next,
    .column = each_column,
    .close = each_close,
};

static bool vec0_each_open(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error) {
    Elements *elements = state;
    if (!value_element_type(arguments[0], &elements->type)) elements->type = ELEMENT_FLOAT32;
    return each_open(state, db, arguments, error);
}

/* Here alone, sqlite-vec starts each byte of a bit vector at its most significant bit. */
static void vec0_each_column(void *state, sqlite3_context *context, int column) {
    (void)column;
    const Elements *elements = state;
    float value = elements->vector.values[elements->at ^ (elements->type == ELEMENT_BIT ? 7 : 0)];
    if (element_is_float(elements->type))
        sqlite3_result_double(context, value);
    else
        sqlite3_result_int(context, (int)value);
}

const RowSource VEC0_EACH = {
    .name = "vec_each",
    .schema = "CREATE TABLE x(value, vector HIDDEN)",
    .columns = 1,
    .least = 1,
    .most = 1,
    .counts_from_zero = true,
    .state_size = sizeof(Elements),
    .open = vec0_each_open,
    .next = each_next,
    .column = vec0_each_column,
    .close = each_close,
};
