/* Makes a write happen wholly or not at all.
 *
 * SQLite keeps no statement journal for a one-row write, so what has reached the shadow tables when
 * it fails would be committed. The write therefore runs inside a statement of our own, which has a
 * journal. That is too slow for every row, and is not needed for every row: an authorizer, a limit
 * or a missing table stops a step the first time that it is taken, or never. So a write goes
 * without a journal if all its steps have succeeded before, under the same authorizer, schema and
 * length limit. Should it fail half-way all the same, as in a damaged table, the transaction
 * refuses to commit until the write has been rolled back. */
#pragma once

#include "table/table.h"

/* The steps of a write, as a set of bits. Each step runs the same statements every time. */
typedef uint64_t Steps;

enum {
    STEP_STAMP = 1 << 0,
    STEP_CHANGE_ROWID = 1 << 1,
    STEP_REPLACE = 1 << 2,
    STEP_COMMIT = 1 << 3,
    STEP_UNFORESEEN = 1 << 4, /* stands for work that differs each time, and is never proven */

    /* These are the first vector column's. */
    STEP_ADD_VECTOR = 1 << 5,
    STEP_ADD_CODE = 1 << 6,
    STEP_REMOVE_VECTOR = 1 << 7,
    STEP_REMOVE_CODE = 1 << 8,
    STEP_OPEN_TAIL = 1 << 9,
    STEP_SEAL_TAIL = 1 << 10,
};

/* The same steps in another vector column. Those of the last few columns have no bits left. */
static inline Steps steps_of_column(Steps steps, int number) {
    enum { BITS_PER_COLUMN = 6, COLUMNS_WITH_BITS = 9 };
    return number < COLUMNS_WITH_BITS ? steps << BITS_PER_COLUMN * number : STEP_UNFORESEEN;
}

/* Forgets which steps are proven, if the conditions have changed. A write must begin with this. */
bool atomic_begin(Table *table, Error *error);

static inline bool atomic_is_proven(const Table *table, Steps steps) {
    return (table->transaction.proven & steps) == steps;
}

/* It is false on failure, or if it found nothing to do and so took none of its steps. */
typedef bool Write(Table *table, void *context, Error *error);

/* Runs a write that takes exactly these steps. */
bool atomic_run(Table *table, Steps steps, Write *write, void *context, Error *error);

/* For xUpdate, through which the journalled statement calls back. If this is such a call, runs the
 * write that is waiting, and sets the code to return. */
bool atomic_resume(Connection *connection, int *code);

/* Counts steps as proven, unless an authorizer has hidden what they read. */
bool atomic_prove(Table *table, Steps steps, Error *error);

/* These follow the transaction. A rollback to -1 undoes all of it. */
void atomic_note_savepoint(Transaction *transaction, int savepoint);
void atomic_note_rollback(Transaction *transaction, int savepoint);

/* Fails if the transaction holds half of a write. */
bool atomic_check_whole(const Transaction *transaction, Error *error);
