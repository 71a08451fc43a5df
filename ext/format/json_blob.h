/* Arrays of numbers that arrive as bytes: SQLite's JSONB, or JSON text in UTF-8 or UTF-16. */
#pragma once

#include "base/array.h"

/* Whether the bytes are a JSON array, and so no raw floats: a well-formed array of numbers, or an
 * unmistakable array with a flaw. For floats it seldom takes more than a glance at both ends. */
bool json_blob_is_array(const void *bytes, size_t size);

/* Replaces the contents of `floats` with the 1 to MAX_DIM finite elements of such an array, or
 * names its flaw. */
bool json_blob_read(const void *bytes, size_t size, FloatArray *floats, Error *error);
