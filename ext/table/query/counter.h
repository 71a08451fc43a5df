/* SQLite does not tell a virtual table that a scan is for count(*). But one that has no condition
 * and reads no column, nor so far a rowid, need only say how many rows there are. Its statement
 * then stays behind, and catches up if a rowid is asked for after all. */
#pragma once

#include "table/store/rows.h"

/* A zeroed one leaves every step to the statement. */
typedef struct {
    bool enabled;
    int64_t given;  /* rows, to SQLite */
    int64_t total;  /* 0 until they are counted */
    int64_t behind; /* the steps that the statement owes */
} Counter;

/* Moves to the next row, and steps the statement unless there is no need. False at the end, or on
 * failure. */
bool counter_step(Counter *counter, Rows *rows, sqlite3_stmt *statement, Error *error);

/* Brings the statement to the current row, and keeps it in step from then on. False if rows have
 * been deleted so that it ends sooner, or on failure. */
bool counter_stop(Counter *counter, sqlite3_stmt *statement, Error *error);
