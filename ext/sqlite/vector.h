/* Vectors as SQL values: a blob of elements, or a JSON array as text, as a blob or as JSONB. A blob
 * is float32 unless its subtype, or the place where it is given, says otherwise. */
#pragma once

#include "base/array.h"
#include "sqlite/subtypes.h"

/* Reads one value after another, reusing its memory. A zeroed one is ready. */
typedef struct {
    const float *values; /* valid until the next read, or until the SQL value changes */
    int dim;
    bool parsed; /* the last value was JSON */
    FloatArray floats;
    Buffer json;   /* what `floats` was parsed from: a query given again is not parsed again */
    int json_type; /* its SQL type, or 0 if there is none */
} Vector;

/* Reads a vector of any type. */
bool vector_read(Vector *vector, sqlite3_value *value, Error *error);

/* Reads a vector that must be of this type: a blob that is not marked as another, or JSON whose
 * numbers the type has. A blob of int8 or bits is never JSON if its size suits the dimension that
 * is `expected`, which may be 0. The caller must still check the dimension. */
bool vector_read_as(Vector *vector, ElementType type, int expected, sqlite3_value *value,
                    Error *error);

/* The same for a value of a column, but floats are not checked to be finite. */
bool vector_read_stored(Vector *vector, ElementType type, int expected, sqlite3_value *value,
                        Error *error);

/* Whether vector_read_as would take the value's bytes as they are, for int8 or bits. */
bool value_holds_integers(sqlite3_value *value, ElementType type, int expected);

/* The two halves of vector_read, for callers whose own sums reveal a NaN or an infinity. */
bool vector_read_unchecked(Vector *vector, sqlite3_value *value, Error *error);
bool vector_check_finite(const Vector *vector, Error *error);

bool check_same_dim(int a, int b, Error *error);

void vector_free(Vector *vector);

/* Returns a blob that reads back as these floats: their bytes, or JSON in the rare case that those
 * bytes would spell an array themselves. */
void result_vector(sqlite3_context *context, const float *values, int dim);

/* Returns the vector as a blob of the type, whose values it must have. float16 gives float32. */
void result_vector_as(sqlite3_context *context, ElementType type, const float *values, int dim);
