#include "table/state.h"

#include "base/random.h"
#include "table/checked.h"

enum { EMPTY_TOKEN = 1 }; /* of a table that has never been written */

static const char PUT[] = "REPLACE INTO @vecstate VALUES (?, ?)";

/* The clock keeps a forked process from repeating its parent's random numbers. */
int64_t fresh_token(void) {
    uint64_t bits;
    sqlite3_randomness(sizeof bits, &bits);
    return (int64_t)((bits ^ random_mix((uint64_t)(clock_seconds() * 1e9))) >> 1 | 1);
}

static bool put(Table *table, StateKey key, Value value, Error *error) {
    return sql_execute(table, error, PUT, INTEGER(key), value);
}

/* Reading */

static bool check_version(int64_t version, Error *error) {
    if (version <= FORMAT_VERSION)
        return version > 0 || fail_damaged(error, "its state has format version", version);
    return fail(error, ERROR_INPUT,
                "the table has format version %lld, and this vecsim reads up to %d: upgrade vecsim",
                (long long)version, FORMAT_VERSION);
}

static bool fail_invalid(const State *state, Error *error) {
    return fail_damaged(error, "its state is not valid for format version", state->version);
}

/* Reads the version, and all else too if that is 1. The star works on any format. */
static bool read_header(Table *table, State *state, Error *error) {
    sqlite3_stmt *row = sql_query(table, error, "SELECT * FROM @state");
    *state = (State){.version = host_step(row, error) ? sqlite3_column_int64(row, 0) : 0};
    if (check_version(state->version, error) && state->version == 1 &&
        sqlite3_column_count(row) > 5) {
        state->identity = sqlite3_column_int64(row, 1);
        state->token = sqlite3_column_int64(row, 2);
        state->layout = sqlite3_column_int64(row, 3);
        state->recall = sqlite3_column_double(row, 5);
    }
    if (host_step(row, error)) fail_invalid(state, error);
    sqlite3_reset(row);
    return !failed(error);
}

static bool read_keyed(Table *table, State *state, Error *error) {
    sqlite3_stmt *row = sql_query(table, error,
                                  "SELECT version, identity, id, value "
                                  "FROM @state LEFT JOIN @vecstate ON id BETWEEN 1 AND 15");
    *state = (State){.token = EMPTY_TOKEN, .recall = table->declaration.recall};
    while (host_step(row, error)) {
        state->version = sqlite3_column_int64(row, 0);
        state->identity = sqlite3_column_int64(row, 1);
        switch (sqlite3_column_int64(row, 2)) {
        case STATE_TOKEN: state->token = sqlite3_column_int64(row, 3); break;
        case STATE_LAYOUT: state->layout = sqlite3_column_int64(row, 3); break;
        case STATE_OPTIMIZED: state->optimized = sqlite3_column_int64(row, 3); break;
        case STATE_RECALL: state->recall = sqlite3_column_double(row, 3); break;
        default: break;
        }
    }
    sqlite3_reset(row);
    return !failed(error);
}

/* One statement is enough while the table stays in format 2. It may leave that through a rollback,
 * or through a later vecsim. */
static bool read_any_format(Table *table, State *state, Error *error) {
    if (failed(error)) return false;
    if (table->in_current_format) {
        if (read_keyed(table, state, error) && state->version == FORMAT_VERSION) return true;
        if (host_refused(error)) error_clear(error);
    }
    table->in_current_format = read_header(table, state, error) && state->version == FORMAT_VERSION;
    return table->in_current_format ? read_keyed(table, state, error) : !failed(error);
}

bool state_read(Table *table, State *state, Error *error) {
    if (read_any_format(table, state, error) &&
        !(state->identity && state->token && state->recall > 0 && state->recall <= 1))
        fail_invalid(state, error);
    if (failed(error)) *state = (State){0};
    return !failed(error);
}

bool state_read_calibration(Table *table, Calibration *calibration, Error *error) {
    State state;
    *calibration = (Calibration){0};
    if (!state_read(table, &state, error) || state.version == 1) return !failed(error);
    sqlite3_stmt *row = sql_query(table, error, "SELECT value FROM @vecstate WHERE id = ?",
                                  INTEGER(STATE_CALIBRATION));
    if (host_step(row, error))
        checked_read(row, 0, calibration, sizeof *calibration, STATE_CALIBRATION, error);
    sqlite3_reset(row);
    return !failed(error);
}

/* Creating */

#define HEADER "@state(version INTEGER, identity INTEGER)"
#define VALUES_TABLE "@vecstate(id INTEGER PRIMARY KEY, value BLOB)"

static bool write_header(Table *table, Error *error) {
    return sql_execute(table, error, "DELETE FROM @state") &&
           sql_execute(table, error, "INSERT INTO @state(version, identity) VALUES (?, ?)",
                       INTEGER(FORMAT_VERSION), INTEGER(fresh_token()));
}

bool state_create(Table *table, Error *error) {
    return sql_run(table, "CREATE TABLE " HEADER "; CREATE TABLE " VALUES_TABLE, error) &&
           write_header(table, error);
}

bool state_mend(Table *table, Error *error) {
    State state;
    if (!sql_run(table,
                 "CREATE TABLE IF NOT EXISTS " HEADER "; CREATE TABLE IF NOT EXISTS " VALUES_TABLE,
                 error))
        return false;
    if (state_read(table, &state, error)) return true;
    if (error->kind != ERROR_CORRUPT) return false;
    error_clear(error);
    return write_header(table, error) &&
           sql_execute(table, error, "DELETE FROM @vecstate WHERE id <= ?", INTEGER(STATE_RECALL));
}

/* SQLite drops no table while a statement is running, so the old columns stay, empty. */
bool state_upgrade(Table *table, const State *old, Error *error) {
    return sql_run(table, "CREATE TABLE IF NOT EXISTS " VALUES_TABLE, error) &&
           write_header(table, error) && put(table, STATE_LAYOUT, INTEGER(old->layout), error) &&
           state_set_recall(table, old->recall, error);
}

/* Writing */

bool state_note_write(Table *table, Error *error) {
    return put(table, STATE_TOKEN, INTEGER(fresh_token()), error);
}

bool state_note_layout(Table *table, Error *error) {
    return put(table, STATE_LAYOUT, INTEGER(fresh_token()), error) &&
           state_note_write(table, error);
}

bool state_note_optimized(Table *table, Error *error) {
    State state;
    return state_read(table, &state, error) &&
           put(table, STATE_OPTIMIZED, INTEGER(state.token), error);
}

bool state_set_recall(Table *table, double recall, Error *error) {
    return put(table, STATE_RECALL, REAL(recall), error) && state_note_write(table, error);
}

bool state_write_calibration(Table *table, const Calibration *calibration, Error *error) {
    if (calibration)
        checked_write(table, PUT, STATE_CALIBRATION, calibration, sizeof *calibration, error);
    else
        sql_execute(table, error, "DELETE FROM @vecstate WHERE id = ?", INTEGER(STATE_CALIBRATION));
    return state_note_write(table, error);
}

bool state_rewrite_token(Table *table, int64_t count, Error *error) {
    State state;
    return state_read(table, &state, error) &&
           sql_execute(table, error,
                       "WITH n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n LIMIT ?3) "
                       "REPLACE INTO @vecstate SELECT ?1, ?2 FROM n",
                       INTEGER(STATE_TOKEN), INTEGER(state.token), INTEGER(count));
}
