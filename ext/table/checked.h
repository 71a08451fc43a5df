/* Blobs that end in an 8-byte checksum of their bytes and of a key, which tells their place. */
#pragma once

#include "table/sql.h"

/* Copies the bytes into `out`, which is emptied first, and adds their checksum. */
bool checked_make(Buffer *out, const void *bytes, size_t size, int64_t key, Error *error);

/* Copies a column of the current row, which must be exactly `size` bytes and their checksum. */
bool checked_read(sqlite3_stmt *statement, int column, void *out, size_t size, int64_t key,
                  Error *error);

/* Runs fixed SQL whose parameters are a key and the checked blob of these bytes. */
bool checked_write(Table *table, const char *sql, int64_t key, const void *bytes, size_t size,
                   Error *error);
