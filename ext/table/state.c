#include "table/state.h"

#include "base/random.h"
#include "table/checked.h"

/* The clock keeps a forked process from repeating its parent's random numbers. */
int64_t fresh_token(void) {
    uint64_t bits;
    sqlite3_randomness(sizeof bits, &bits);
    return (int64_t)((bits ^ random_mix((uint64_t)(clock_seconds() * 1e9))) >> 1 | 1);
}

static bool write_row(Table *table, int64_t identity, double recall, Error *error) {
    return sql_execute(table, error, "DELETE FROM @state") &&
           sql_execute(table, error, "INSERT INTO @state VALUES (?1, ?2, ?3, ?3, 0, ?4, NULL)",
                       INTEGER(FORMAT_VERSION), INTEGER(identity), INTEGER(fresh_token()),
                       REAL(recall));
}

#define DEFINITION                                                                                 \
    "@state(version INTEGER, identity INTEGER, token INTEGER, layout INTEGER, optimized INTEGER, " \
    "recall REAL, calibration BLOB)"

bool state_create(Table *table, Error *error) {
    return sql_execute(table, error, "CREATE TABLE " DEFINITION) &&
           write_row(table, fresh_token(), table->declaration.recall, error);
}

static bool check_version(int64_t version, Error *error) {
    if (version <= FORMAT_VERSION)
        return version > 0 || fail_damaged(error, "its state has format version", version);
    return fail(error, ERROR_INPUT,
                "the table has format version %lld, and this vecsim reads up to %d: upgrade vecsim",
                (long long)version, FORMAT_VERSION);
}

bool state_read(Table *table, State *state, Error *error) {
    /* The star works on any format, so that a later one is refused by its version. */
    sqlite3_stmt *row = sql_query(table, error, "SELECT * FROM @state");
    *state = (State){0};
    if (check_version(host_step(row, error) ? sqlite3_column_int64(row, 0) : 0, error)) {
        *state = (State){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2),
                         sqlite3_column_int64(row, 3), sqlite3_column_int64(row, 4),
                         sqlite3_column_double(row, 5)};
        if (!state->identity || !(state->recall > 0 && state->recall <= 1) || host_step(row, error))
            fail_damaged(error, "its state is not valid for format version", FORMAT_VERSION);
    }
    sqlite3_reset(row);
    return !failed(error);
}

bool state_mend(Table *table, Error *error) {
    State state;
    if (!sql_execute(table, error, "CREATE TABLE IF NOT EXISTS " DEFINITION)) return false;
    if (state_read(table, &state, error)) return true;
    if (error->kind != ERROR_CORRUPT) return false;
    error_clear(error);
    return write_row(table, fresh_token(), table->declaration.recall, error);
}

bool state_note_write(Table *table, Error *error) {
    return sql_execute(table, error, "UPDATE @state SET token = ?", INTEGER(fresh_token()));
}

bool state_note_layout(Table *table, Error *error) {
    return sql_execute(table, error, "UPDATE @state SET token = ?1, layout = ?1",
                       INTEGER(fresh_token()));
}

bool state_note_optimized(Table *table, Error *error) {
    return sql_execute(table, error, "UPDATE @state SET optimized = token");
}

bool state_set_recall(Table *table, double recall, Error *error) {
    return sql_execute(table, error, "UPDATE @state SET recall = ?, token = ?", REAL(recall),
                       INTEGER(fresh_token()));
}

bool state_read_calibration(Table *table, Calibration *calibration, Error *error) {
    sqlite3_stmt *row =
        sql_query(table, error, "SELECT calibration FROM @state WHERE calibration IS NOT NULL");
    *calibration = (Calibration){0};
    if (host_step(row, error)) checked_read(row, 0, calibration, sizeof *calibration, 0, error);
    sqlite3_reset(row);
    return !failed(error);
}

bool state_write_calibration(Table *table, const Calibration *calibration, Error *error) {
    Buffer blob = {0};
    if (calibration) checked_make(&blob, calibration, sizeof *calibration, 0, error);
    sql_execute(table, error, "UPDATE @state SET calibration = ?, token = ?",
                calibration ? BLOB_OF(blob.bytes, blob.size) : NO_VALUE, INTEGER(fresh_token()));
    buffer_free(&blob);
    return !failed(error);
}
