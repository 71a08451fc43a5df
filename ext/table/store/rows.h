/* The shadow table %_rows: every declared column but the vectors, under its own name, type,
 * collation and constraints, so that SQLite itself applies them. Without an INTEGER PRIMARY KEY it
 * gains one named rowid. An INDEXED column has a UNIQUE constraint together with that key: the
 * index is then SQLite's own, and is renamed with the table. */
#pragma once

#include "table/schema/declaration.h"
#include "table/store/shadows.h"

typedef struct {
    Shadows *shadows;
    const Declaration *declaration;
    /* If the rows are in some other table, this is the SQL for it, or for a subquery in brackets.
     * It has a `rowid` and every declared column, the vectors too. Such rows are only read. */
    const char *elsewhere;
    bool stamped; /* every write to such rows renews the stamp of the index's snapshots */

    char *insert_sql[2]; /* plain, and OR REPLACE */
} Rows;

bool rows_create(Rows *rows, Error *error);
void rows_free(Rows *rows);

/* Begins a query for the rowid, then each declared column that `used` has a bit for. */
sqlite3_str *rows_select(const Rows *rows, uint64_t used);

/* Begins a query for the rowid and one column. */
sqlite3_str *rows_select_one(const Rows *rows, int column);

/* The hint to append after rows_select, in a query that should find its rows by their rowids. */
static inline const char *rows_by_rowid(const Rows *rows) {
    return rows->elsewhere && *rows->elsewhere == '(' ? "" : " NOT INDEXED";
}

static inline bool column_is_used(uint64_t used, int column) {
    return used >> MIN(column, 63) & 1;
}

/* False if no row has the value, or on failure. */
bool rows_find(Rows *rows, int column, Value value, int64_t *rowid, Error *error);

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
bool rows_list_clashes(Rows *rows, const RowChange *change, Rowids *rowids, Error *error);

/* Changes nothing if a constraint fails. False on failure, or if the row to update is gone. */
bool rows_write(Rows *rows, const RowChange *change, int64_t *rowid, Error *error);

bool rows_delete(Rows *rows, int64_t rowid, Error *error);
