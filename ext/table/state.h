/* The shadow table %_state, which has one row:
 *
 *   version      of the format of all the shadow tables
 *   identity     random, and fixed: it tells this table from any other that had its name
 *   token        random, and replaced by every write. Unlike a counter it cannot come back with
 *                other contents after a rollback, so it names the snapshot that a reader sees.
 *   layout       likewise, replaced when the centres of the clustered index change
 *   optimized    the token as it was after the codes were last made afresh
 *   recall       the table's option; 1 for exact search
 *   calibration  NULL, or a Calibration as a checked blob with key 0 */
#pragma once

#include "search/calibration.h"
#include "table/sql.h"

enum { FORMAT_VERSION = 1 };

typedef struct {
    int64_t identity, token, layout, optimized;
    double recall;
} State;

int64_t fresh_token(void);

/* Creates the table and its row; or, on a damaged table, puts a sound row in place. */
bool state_create(Table *table, Error *error);
bool state_mend(Table *table, Error *error);

/* Refuses a format from the future. */
bool state_read(Table *table, State *state, Error *error);

bool state_note_write(Table *table, Error *error);
bool state_note_layout(Table *table, Error *error);
bool state_note_optimized(Table *table, Error *error);
bool state_set_recall(Table *table, double recall, Error *error);

bool state_read_calibration(Table *table, Calibration *calibration, Error *error);

/* NULL clears it. */
bool state_write_calibration(Table *table, const Calibration *calibration, Error *error);
