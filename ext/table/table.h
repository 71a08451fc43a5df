/* One connection's handle on a vecsim table.
 *
 * It holds no rows: every write goes straight to the shadow tables, and so follows transactions,
 * savepoints and schema changes without help. Losing anything here costs only time. */
#pragma once

#include "search/chunk.h"
#include "table/declaration.h"

enum { IDLE_STATEMENTS = 24 };

/* What the tables of one connection share. */
typedef struct {
    uint64_t changes; /* writes and rollbacks so far, which an open cursor may have to heed */
    struct WaitingWrite *waiting_write; /* atomic.c */
} Connection;

/* What atomic.c knows of a table's writes. */
typedef struct {
    unsigned proven;           /* the Steps that have succeeded, */
    size_t length_limit;       /* and under what limit */
    bool verifying;            /* the running write is not proven, so it reads back what it wrote */
    bool torn;                 /* the transaction holds half of a write, */
    int first_savepoint_after; /* which a rollback to an earlier savepoint than this undoes */
} Atomic;

typedef struct Table {
    sqlite3_vtab base;
    sqlite3 *db;
    Connection *connection;
    char *schema, *name;
    Declaration declaration;

    Buffer fixed_statements; /* sql.c */
    sqlite3_stmt *idle_statements[IDLE_STATEMENTS];
    char *insert_sql[2]; /* columns.c: plain, and OR REPLACE */

    /* Hints for the next insert, which their tokens prove right or wrong. */
    ChunkEntry tail;
    Buffer centre;
    int64_t centre_token;

    /* vectors.c */
    size_t head_size;
    Buffer stored, widened;

    /* The transaction so far. */
    int64_t identity; /* 0 until the first write has read the state */
    double recall;
    size_t writes;
    bool upkeep_due;
    bool format_checked; /* since the last rollback */
    bool upgraded;       /* from format 1 */
    Buffer unerased;     /* the ids of chunks that rows have left, perhaps repeated */

    Atomic atomic;
    bool in_current_format; /* state.c: as last seen */

    struct PlannerNotes *planner_notes; /* planner.c */

    /* cursor.c */
    struct Cursor *unused_cursor; /* one that has only just been opened */
    size_t demand;                /* how many rows recent searches were read for */

    struct Table *next_registered; /* registry.c */
} Table;

/* Fails, saying what is damaged and what may mend it. */
static inline bool fail_damaged(Error *error, const char *what, int64_t number) {
    return fail(error, ERROR_CORRUPT,
                "the table is damaged: %s %lld; the 'rebuild' command restores all but the vectors",
                what, (long long)number);
}
