/* An index for one statement, on the columns by which it keeps looking rows up.
 *
 * SQLite makes such an index on an ordinary table, but never on a virtual one, where a join on a
 * column that is not INDEXED would scan the table for each outer row. This one holds hashes, alike
 * for all values that are equal under any affinity and built-in collation. It therefore finds every
 * row that passes and perhaps a few more, and the comparison itself must still be made. */
#pragma once

#include "table/sql.h"
#include "table/term.h"

/* The equalities of one look-up. A zeroed one has none. */
typedef struct {
    uint64_t columns, hash;
} JoinKey;

/* Does nothing if the equality cannot be hashed. */
void join_key_add(JoinKey *key, const Table *table, const Term *term, sqlite3_value *value,
                  Error *error);

/* Lists the rowids that may match. False if a scan is better, because there have been few look-ups
 * so far or many rows match; or on failure. */
bool join_index_find(Table *table, JoinKey key, ValueList *rowids, Error *error);

void join_indexes_free(Table *table);
