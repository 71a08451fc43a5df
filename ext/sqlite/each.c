/* vec_each(v): a table of (i, value). */
#include "sqlite/registry.h"
#include "sqlite/vector.h"

typedef struct {
    Vector vector;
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
