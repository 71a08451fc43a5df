/* One connection's handle on a vecsim table: its rows, and an index for each vector column.
 *
 * It holds no data. Every write goes straight to the shadow tables, and so follows transactions,
 * savepoints and schema changes without help. Losing anything here costs only time.
 *
 * Only the files of this folder see a Table. Those below it are given the part that they need. */
#pragma once

#include "table/content/content.h"
#include "table/index/indexer.h"
#include "table/query/planner.h"
#include "table/store/rows.h"
#include "table/store/vectors.h"

/* What the tables of one connection share. */
typedef struct {
    Dialect dialect;  /* each dialect has a Connection of its own */
    uint64_t changes; /* writes and rollbacks so far, which an open cursor may have to heed */
    struct WaitingWrite *waiting_write; /* see atomic.c */
} Connection;

/* What the table knows of the transaction that is writing to it. See transaction.h and atomic.h. */
typedef struct {
    int64_t identity;    /* of the table, once the first write has read it */
    bool format_checked; /* since the last rollback */
    bool upgraded;       /* from format 1 */

    uint64_t proven;           /* the steps of a write that have succeeded, */
    size_t length_limit;       /* and under what limit on the length of a value */
    bool torn;                 /* the transaction holds half of a write, */
    int first_savepoint_after; /* which a rollback to an earlier savepoint than this undoes */
} Transaction;

/* What the table's cursors leave for each other. See cursor.c. */
typedef struct {
    struct Cursor *unused; /* one that has only just been opened */
    size_t demand;         /* how many rows recent searches were read for */
} CursorNotes;

typedef struct Table {
    sqlite3_vtab base;
    Connection *connection;
    Owner owner;
    Declaration declaration;

    Shadows shadows;
    StateTable state;
    Rows rows;

    /* These have an item for each vector column. */
    Index *indexes;
    Indexer *indexers;

    Content *content; /* the source of the only index, if that follows an ordinary table */

    Planner planner;
    CursorNotes cursors;
    Transaction transaction;
    struct Table *next_registered; /* see registry.c */
} Table;

/* Takes the arguments of xConnect, and declares the table to SQLite. NULL on failure. */
Table *table_open(sqlite3 *db, Connection *connection, int count, const char *const *arguments,
                  Error *error);
void table_free(Table *table);

/* Fails if its rows are another table's. */
bool table_check_writable(const Table *table, Error *error);

/* A number that changes whenever this connection may have changed its rows. */
uint64_t table_changes(const Table *table);

/* The vectors of a column, in a table that is writable. */
static inline StoredVectors *table_vectors(const Table *table, int number) {
    return (StoredVectors *)table->indexes[number].vectors;
}

/* Reads the state, and from it the dimension of a float[] column. Whatever may be the first to
 * touch the table in a statement must begin with this. */
bool table_read_state(Table *table, State *state, Error *error);

/* These create, rename and drop all the shadow tables. */
bool table_create(Table *table, Error *error);
bool table_rename(Table *table, const char *name, Error *error);
bool table_drop(Table *table, Error *error);

/* Whether a shadow table's name can end in this, after its table's name and an underscore. */
bool is_shadow_suffix(const char *suffix);
