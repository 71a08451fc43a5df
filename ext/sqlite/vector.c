#include "sqlite/vector.h"

#include "base/text.h"
#include "format/json_blob.h"
#include "format/json_vector.h"
#include "kernel/arithmetic.h"

#include <math.h>
#include <string.h>

static bool point_at(Vector *vector, const void *floats, size_t size) {
    vector->values = floats;
    vector->dim = (int)(size / sizeof(float));
    return true;
}

typedef bool Parse(const void *json, size_t size, FloatArray *floats, Error *error);

static bool parse_text(const void *json, size_t size, FloatArray *floats, Error *error) {
    const char *text = json;
    return json_vector_read(text, size, floats, error) ||
           (is_letter(*skip_byte_order_mark(text, text + size)) && !memchr(text, '[', size) &&
            advise(error, "; vec_lookup and vec_embed give the vector of a word or a text"));
}

static bool read_json(Vector *vector, int type, const void *json, size_t size, Error *error) {
    if (type != vector->json_type || size != vector->json.size ||
        memcmp(json, vector->json.bytes, size) != 0) {
        Parse *parse = type == SQLITE_TEXT ? parse_text : json_blob_read;
        vector->json_type = 0;
        vector->json.size = 0;
        if (!parse(json, size, &vector->floats, error) ||
            !buffer_append(&vector->json, json, size, error))
            return false;
        vector->json_type = type;
    }
    vector->parsed = true;
    return point_at(vector, vector->floats.items, vector->floats.count * sizeof(float));
}

static bool read_floats(Vector *vector, const void *bytes, size_t size, Error *error) {
    if (size % sizeof(float))
        return fail(error, ERROR_INPUT,
                    "a blob of %zu bytes is no float32 vector: its size must be a multiple of 4, "
                    "unless it is a JSON or JSONB array of nothing but numbers",
                    size);
    if (size == 0) return fail(error, ERROR_INPUT, "empty blob: a vector has at least 1 dimension");
    if (size > MAX_DIM * sizeof(float))
        return fail(error, ERROR_INPUT, "a vector has at most %d dimensions, not %zu", MAX_DIM,
                    size / sizeof(float));
    vector->parsed = false;
    if ((uintptr_t)bytes % _Alignof(float) == 0) return point_at(vector, bytes, size);
    vector->json_type = 0;
    vector->floats.count = 0;
    float *copy = array_extend(&vector->floats, size / sizeof(float), error);
    return copy && point_at(vector, memcpy(copy, bytes, size), size);
}

/* Reads a blob of int8 or bits. */
static bool read_integers(Vector *vector, ElementType type, sqlite3_value *value, Error *error) {
    size_t size = (size_t)sqlite3_value_bytes(value), dim = type == ELEMENT_BIT ? 8 * size : size;
    if (dim == 0 || dim > MAX_DIM)
        return fail(error, ERROR_INPUT, "a vector has from 1 to %d dimensions, not %zu", MAX_DIM,
                    dim);
    const void *bytes = sqlite3_value_blob(value);
    vector->parsed = false;
    vector->json_type = 0;
    vector->floats.count = 0;
    float *floats = array_extend(&vector->floats, dim, error);
    if (!bytes || !floats) return fail_memory(error);
    return point_at(vector, elements_unpack(type, floats, bytes, (int)dim), dim * sizeof *floats);
}

/* The dimension that the caller expects has no say. JSON of another dimension is a likely mistake,
 * which must not pass as floats, while two or more floats all but never spell an array. */
static bool read_blob(Vector *vector, sqlite3_value *value, Error *error) {
    ElementType type;
    if (value_element_type(value, &type) && !element_is_float(type))
        return read_integers(vector, type, value, error);
    size_t size = (size_t)sqlite3_value_bytes(value);
    const void *bytes = sqlite3_value_blob(value);
    if (size && !bytes) return fail_memory(error);
    return json_blob_is_array(bytes, size) ? read_json(vector, SQLITE_BLOB, bytes, size, error)
                                           : read_floats(vector, bytes, size, error);
}

static bool read_text(Vector *vector, sqlite3_value *value, Error *error) {
    size_t length;
    const char *text = value_text(value, &length, error);
    return text && read_json(vector, SQLITE_TEXT, text, length, error);
}

bool vector_read_unchecked(Vector *vector, sqlite3_value *value, Error *error) {
    int type = sqlite3_value_type(value);
    if (type == SQLITE_BLOB) return read_blob(vector, value, error);
    if (type == SQLITE_TEXT) return read_text(vector, value, error);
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

/* Any few bytes are a likely vector, and may spell an array by chance. So where the dimension is
 * unknown, only an array too long for that counts: JSON needs 17 bytes for the least bit vector. */
bool value_holds_integers(sqlite3_value *value, ElementType type, int expected) {
    enum { FEWEST_JSON_BYTES = 17 };
    if (sqlite3_value_type(value) != SQLITE_BLOB) return false;
    ElementType given;
    if (value_element_type(value, &given)) return given == type;
    size_t size = (size_t)sqlite3_value_bytes(value);
    const void *bytes = sqlite3_value_blob(value);
    return (expected ? size == elements_size(type, expected) : size < FEWEST_JSON_BYTES) ||
           !bytes || !json_blob_is_array(bytes, size);
}

bool vector_read_as(Vector *vector, ElementType type, int expected, sqlite3_value *value,
                    Error *error) {
    ElementType given;
    if (value_element_type(value, &given) && subtype_of(given) != subtype_of(type))
        return fail(error, ERROR_INPUT, "the vector's type is %s, where %s is needed",
                    element_name(given), element_name(type));
    if (element_is_float(type)) return vector_read(vector, value, error);
    if (value_holds_integers(value, type, expected))
        return read_integers(vector, type, value, error);
    return vector_read(vector, value, error) &&
           elements_check(type, vector->values, vector->dim, error);
}

bool vector_read_stored(Vector *vector, ElementType type, int expected, sqlite3_value *value,
                        Error *error) {
    return element_is_float(type) ? vector_read_unchecked(vector, value, error)
                                  : vector_read_as(vector, type, expected, value, error);
}

bool check_same_dim(int a, int b, Error *error) {
    if (a == b) return true;
    return fail(error, ERROR_INPUT, "dimensions differ: %d and %d%s", a, b,
                a == 2 * b || b == 2 * a ? " (is the longer one a float64 blob? use float32)" : "");
}

void vector_free(Vector *vector) {
    array_free(&vector->floats);
    buffer_free(&vector->json);
    vector->json_type = 0;
}

/* The array is padded to a size that no floats have, so that no program takes it for floats. */
static void result_json_blob(sqlite3_context *context, const float *values, int dim) {
    Error error = {0};
    Buffer json = {0};
    if (json_vector_write(&json, values, dim, &error) &&
        buffer_append(&json, " ", json.size % sizeof(float) == 0, &error))
        result_take_blob(context, &json);
    else
        sqlite3_result_error_nomem(context);
    buffer_free(&json);
}

void result_vector(sqlite3_context *context, const float *values, int dim) {
    size_t size = (size_t)dim * sizeof(float);
    if (json_blob_is_array(values, size) && vector_find_nonfinite(values, dim) < 0)
        result_json_blob(context, values, dim);
    else
        sqlite3_result_blob(context, values, (int)size, SQLITE_TRANSIENT);
    sqlite3_result_subtype(context, SUBTYPE_FLOAT32);
}

void result_vector_as(sqlite3_context *context, ElementType type, const float *values, int dim) {
    if (element_is_float(type)) {
        result_vector(context, values, dim);
        return;
    }
    Error error = {0};
    Buffer blob = {0};
    void *bytes = buffer_extend(&blob, elements_size(type, dim), &error);
    if (bytes && elements_pack(type, bytes, values, dim, &error))
        result_take_blob(context, &blob);
    else
        sqlite3_result_error_nomem(context);
    sqlite3_result_subtype(context, subtype_of(type));
    buffer_free(&blob);
}
