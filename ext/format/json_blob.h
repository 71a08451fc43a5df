/* Arrays of numbers that arrive as bytes: SQLite's JSONB, or JSON text in UTF-8 or UTF-16. */
#pragma once

#include "base/memory.h"

/* Whether the bytes are one well-formed array of nothing but numbers. Raw floats seldom take more
 * than a glance at their first bytes. */
bool json_blob_is_array(const void *bytes, size_t size);

/* Replaces the contents of `floats` with the 1 to MAX_DIM finite elements of such an array. */
bool json_blob_read(const void *bytes, size_t size, Buffer *floats, Error *error);
