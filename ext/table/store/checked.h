/* A checked blob ends in an 8-byte checksum of its bytes and of its key. Including the key detects
 * a blob that is intact but in the wrong row. */
#pragma once

#include "table/store/shadows.h"

/* Copies a column of the current row, which must be exactly `size` bytes and their checksum. */
bool checked_read(sqlite3_stmt *statement, int column, void *out, size_t size, int64_t key,
                  Error *error);

/* The same for the first column of a query's only row. It resets the query. */
bool checked_fetch(sqlite3_stmt *query, void *out, size_t size, int64_t key, Error *error);

/* Runs fixed SQL whose parameters are a key and the checked blob of these bytes. */
bool checked_write(Shadows *shadows, const char *sql, int64_t key, const void *bytes, size_t size,
                   Error *error);
