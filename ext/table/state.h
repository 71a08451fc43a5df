/* The two shadow tables that describe the table as a whole.
 *
 *   %_state(version, identity)
 *       One row: the format of all the shadow tables, and a random number that tells this table
 *       from any other that had its name. Every format starts this way.
 *   %_vecstate(id, value)
 *       One row for each StateKey that has a value yet. Whatever changes belongs here, because a
 *       changeset records only tables with a primary key. A new table has no rows here, so two that
 *       were declared alike can exchange changesets without a conflict.
 *
 * Format 1 had no %_vecstate, and kept its values in further columns of %_state. */
#pragma once

#include "search/calibration.h"
#include "table/sql.h"

enum { FORMAT_VERSION = 2 };

typedef enum {
    /* Every write replaces this with a random number. Unlike a counter, it cannot come back with
     * other contents after a rollback, so it names the snapshot that a reader sees. */
    STATE_TOKEN = 1,
    STATE_LAYOUT = 2,    /* a token that is replaced when the index's centres change */
    STATE_OPTIMIZED = 3, /* the token as it was after the codes were last made afresh */
    STATE_RECALL = 4,    /* the table's option, if it is no longer as declared */

    /* Every search reads the keys below 16. The rest are read on request, and may be large. */
    STATE_CALIBRATION = 16, /* a checked blob */
} StateKey;

typedef struct {
    int64_t version, identity, token, layout, optimized;
    double recall; /* 1 for exact search */
} State;

int64_t fresh_token(void);

/* Creates the state; or, on a damaged table, puts a sound one in place. */
bool state_create(Table *table, Error *error);
bool state_mend(Table *table, Error *error);

/* Reads any format up to this one, and refuses a later one. */
bool state_read(Table *table, State *state, Error *error);

/* Turns the state of format 1, as it was just read, into that of format 2. The functions that
 * write need this to have been done. */
bool state_upgrade(Table *table, const State *old, Error *error);

bool state_note_write(Table *table, Error *error);
bool state_note_layout(Table *table, Error *error);
bool state_note_optimized(Table *table, Error *error);
bool state_set_recall(Table *table, double recall, Error *error);

/* A table that has none, or one of format 1, gives the zeroed struct. */
bool state_read_calibration(Table *table, Calibration *calibration, Error *error);

/* NULL clears it. */
bool state_write_calibration(Table *table, const Calibration *calibration, Error *error);

/* Stores the token again so many times in one statement, which makes changes() return `count`. */
bool state_rewrite_token(Table *table, int64_t count, Error *error);
