/* The shadow table %_rows: every declared column but the vector, under its own name, type,
 * collation and constraints, so that SQLite itself applies them. Without an INTEGER PRIMARY KEY it
 * gains one named rowid. An INDEXED column has a UNIQUE constraint together with that key: the
 * index is then SQLite's own, and is renamed with the table. */
#pragma once

#include "table/sql.h"

bool columns_create(Table *table, Error *error);

/* Begins a query for the rowid, then each declared column that `used` has a bit for. */
sqlite3_str *columns_select(const Table *table, uint64_t used);

static inline bool column_is_used(uint64_t used, int column) {
    return used >> MIN(column, 63) & 1;
}

/* False if no row has the value, or on failure. */
bool columns_find(Table *table, int column, Value value, int64_t *rowid, Error *error);

static inline bool is_rowid(sqlite3_value *value, int64_t rowid) {
    return sqlite3_value_type(value) == SQLITE_INTEGER && sqlite3_value_int64(value) == rowid;
}

/* A row to write. An UPDATE may mark values as unchanged. */
typedef struct {
    bool exists, replace;
    int64_t old_rowid;
    sqlite3_value *rowid;
    sqlite3_value **values;
} RowChange;

/* Lists the other rows that have the change's rowid, or one of its unique values. */
bool columns_list_clashes(Table *table, const RowChange *change, Buffer *rowids, Error *error);

/* Changes nothing if a constraint fails. False on failure, or if the row to update is gone. */
bool columns_write(Table *table, const RowChange *change, int64_t *rowid, Error *error);

bool columns_delete(Table *table, int64_t rowid, Error *error);
