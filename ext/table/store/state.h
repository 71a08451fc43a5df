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

#include "ivf/calibration.h"
#include "table/store/shadows.h"

enum { FORMAT_VERSION = 2 };

typedef enum {
    STATE_STAMP = 1,     /* every write renews it, so it names the snapshot that a reader sees */
    STATE_LAYOUT = 2,    /* a stamp that is renewed when the centroids of any lists change */
    STATE_OPTIMIZED = 3, /* the stamp as it was after the codes were last made afresh */
    STATE_RECALL = 4,    /* the table's option, if it is no longer as declared */
    STATE_DIM = 5,       /* of a float[] column, once it has had a vector */

    /* For an index on an ordinary table. See table/content/log.h. */
    STATE_EPOCH = 6,        /* a stamp that is renewed when the log is emptied */
    STATE_CONTENT_ROWS = 7, /* the number of rows that the table had then */
    STATE_GUARD = 8,        /* the number in the name of its guard; see content/triggers.h */

    /* Every search reads the keys below 16. The rest are read on request, and may be large. */
    STATE_CALIBRATION = 16, /* a checked blob for each vector column, from this key on */
} StateKey;

typedef struct {
    int64_t version, identity, stamp, layout, optimized;
    double recall; /* 1 for exact search */
    int dim;       /* 0 if none is stored */
    int64_t epoch, content_rows, guard;
} State;

typedef struct {
    Shadows *shadows;
    double declared_recall;
    bool in_current_format; /* when it was last read */
    State fixed;            /* if this has a version, it is the state, and nothing is stored */
} StateTable;

/* Creates the state; or, on a damaged table, puts a sound one in place. */
bool state_create(StateTable *stored, Error *error);
bool state_mend(StateTable *stored, Error *error);

/* Reads any format up to this one, and refuses a later one. */
bool state_read(StateTable *stored, State *state, Error *error);

/* Turns the state of format 1, as it was just read, into that of format 2. The functions that
 * write need this to have been done. */
bool state_upgrade(StateTable *stored, const State *old, Error *error);

bool state_note_write(StateTable *stored, Error *error);
bool state_note_layout(StateTable *stored, Error *error);
bool state_note_optimized(StateTable *stored, Error *error);
bool state_set_recall(StateTable *stored, double recall, Error *error);
bool state_set_number(StateTable *stored, StateKey key, int64_t number, Error *error);
bool state_set_dim(StateTable *stored, int dim, Error *error);

/* A table that has none, or one of format 1, gives the zeroed struct. */
bool state_read_calibration(StateTable *stored, int index, Calibration *calibration, Error *error);

/* NULL clears it. */
bool state_write_calibration(StateTable *stored, int index, const Calibration *calibration,
                             Error *error);

/* Stores the stamp again so many times in one statement, which makes changes() return `count`. */
bool state_rewrite_stamp(StateTable *stored, int64_t count, Error *error);
