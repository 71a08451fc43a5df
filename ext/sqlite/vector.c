#include "sqlite/vector.h"

#include "base/text.h"
#include "format/json_vector.h"
#include "kernel/arithmetic.h"

#include <math.h>
#include <string.h>

static void point_at(Vector *vector, const void *floats, size_t size) {
    vector->values = floats;
    vector->dim = (int)(size / sizeof(float));
}

static bool read_json(Vector *vector, sqlite3_value *value, Error *error) {
    size_t length;
    const char *text = value_text(value, &length, error);
    if (!text) return false;
    if (!length || length != vector->json.size || memcmp(text, vector->json.bytes, length) != 0) {
        vector->json.size = 0;
        if (!json_vector_read(text, length, &vector->floats, error))
            return is_letter(*skip_byte_order_mark(text, text + length)) &&
                   advise(error, "; vec_lookup and vec_embed give the vector of a word or a text");
        if (!buffer_append(&vector->json, text, length, error)) return false;
    }
    point_at(vector, vector->floats.bytes, vector->floats.size);
    return true;
}

static bool read_blob(Vector *vector, sqlite3_value *value, Error *error) {
    size_t size = (size_t)sqlite3_value_bytes(value);
    if (size % sizeof(float))
        return fail(error, ERROR_INPUT,
                    "a blob of %zu bytes is no float32 vector: its size must be a multiple of 4",
                    size);
    if (size == 0) return fail(error, ERROR_INPUT, "empty blob: a vector has at least 1 dimension");
    if (size > MAX_DIM * sizeof(float))
        return fail(error, ERROR_INPUT, "a vector has at most %d dimensions, not %zu", MAX_DIM,
                    size / sizeof(float));
    const void *bytes = sqlite3_value_blob(value);
    if (!bytes) return fail_memory(error);
    if ((uintptr_t)bytes % _Alignof(float)) {
        vector->json.size = vector->floats.size = 0;
        if (!buffer_append(&vector->floats, bytes, size, error)) return false;
        bytes = vector->floats.bytes;
    }
    point_at(vector, bytes, size);
    return true;
}

bool vector_read_unchecked(Vector *vector, sqlite3_value *value, Error *error) {
    int type = sqlite3_value_type(value);
    if (type == SQLITE_BLOB) return read_blob(vector, value, error);
    if (type == SQLITE_TEXT) return read_json(vector, value, error);
    return fail(error, ERROR_INPUT, "a vector is a float32 blob or a JSON array, not %s",
                type == SQLITE_NULL ? "NULL" : "a number");
}

bool vector_check_finite(const Vector *vector, Error *error) {
    int at = vector_find_nonfinite(vector->values, vector->dim);
    return at < 0 || fail(error, ERROR_INPUT, "element %d is %s: elements must be finite", at,
                          isnan(vector->values[at]) ? "NaN" : "infinity");
}

bool vector_read(Vector *vector, sqlite3_value *value, Error *error) {
    return vector_read_unchecked(vector, value, error) && vector_check_finite(vector, error);
}

bool check_same_dim(int a, int b, Error *error) {
    if (a == b) return true;
    return fail(error, ERROR_INPUT, "dimensions differ: %d and %d%s", a, b,
                a == 2 * b || b == 2 * a ? " (is the longer one a float64 blob? use float32)" : "");
}

void vector_free(Vector *vector) {
    buffer_free(&vector->floats);
    buffer_free(&vector->json);
}
