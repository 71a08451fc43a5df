#include "table/store/state.h"

#include "table/store/checked.h"
#include "table/store/stamp.h"

enum { EMPTY_STAMP = 1 }; /* of a table that has never been written */

static const char PUT[] = "REPLACE INTO @vecstate VALUES (?, ?)";

static bool put(StateTable *stored, StateKey key, Value value, Error *error) {
    return sql_execute(stored->shadows, error, PUT, INTEGER(key), value);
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
static bool read_header(StateTable *stored, State *state, Error *error) {
    sqlite3_stmt *row = sql_query(stored->shadows, error, "SELECT * FROM @state");
    *state = (State){.version = host_step(row, error) ? sqlite3_column_int64(row, 0) : 0};
    if (check_version(state->version, error) && state->version == 1 &&
        sqlite3_column_count(row) > 5) {
        state->identity = sqlite3_column_int64(row, 1);
        state->stamp = sqlite3_column_int64(row, 2);
        state->layout = sqlite3_column_int64(row, 3);
        state->recall = sqlite3_column_double(row, 5);
    }
    if (host_step(row, error)) fail_invalid(state, error);
    sqlite3_reset(row);
    return !failed(error);
}

static bool read_keyed(StateTable *stored, State *state, Error *error) {
    sqlite3_stmt *row = sql_query(stored->shadows, error,
                                  "SELECT version, identity, id, value "
                                  "FROM @state LEFT JOIN @vecstate ON id BETWEEN 1 AND 15");
    *state = (State){.stamp = EMPTY_STAMP, .recall = stored->declared_recall};
    while (host_step(row, error)) {
        state->version = sqlite3_column_int64(row, 0);
        state->identity = sqlite3_column_int64(row, 1);
        switch (sqlite3_column_int64(row, 2)) {
        case STATE_STAMP: state->stamp = sqlite3_column_int64(row, 3); break;
        case STATE_LAYOUT: state->layout = sqlite3_column_int64(row, 3); break;
        case STATE_OPTIMIZED: state->optimized = sqlite3_column_int64(row, 3); break;
        case STATE_RECALL: state->recall = sqlite3_column_double(row, 3); break;
        case STATE_DIM: state->dim = sqlite3_column_int(row, 3); break;
        case STATE_EPOCH: state->epoch = sqlite3_column_int64(row, 3); break;
        case STATE_CONTENT_ROWS: state->content_rows = sqlite3_column_int64(row, 3); break;
        case STATE_GUARD: state->guard = sqlite3_column_int64(row, 3); break;
        default: break;
        }
    }
    sqlite3_reset(row);
    return !failed(error);
}

/* One statement is enough while the table stays in format 2. It may leave that through a rollback,
 * or through a later vecsim. */
static bool read_any_format(StateTable *stored, State *state, Error *error) {
    if (failed(error)) return false;
    if (stored->in_current_format) {
        if (read_keyed(stored, state, error) && state->version == FORMAT_VERSION) return true;
        if (host_refused(error)) error_clear(error);
    }
    stored->in_current_format =
        read_header(stored, state, error) && state->version == FORMAT_VERSION;
    return stored->in_current_format ? read_keyed(stored, state, error) : !failed(error);
}

bool state_read(StateTable *stored, State *state, Error *error) {
    *state = stored->fixed;
    if (state->version) return !failed(error);
    if (read_any_format(stored, state, error) &&
        !(state->identity && state->stamp && state->recall > 0 && state->recall <= 1 &&
          state->dim >= 0 && state->dim <= MAX_DIM))
        fail_invalid(state, error);
    if (failed(error)) *state = (State){0};
    return !failed(error);
}

bool state_read_calibration(StateTable *stored, int index, Calibration *calibration, Error *error) {
    State state;
    *calibration = (Calibration){0};
    if (!state_read(stored, &state, error) || state.version == 1) return !failed(error);
    sqlite3_stmt *row =
        sql_query(stored->shadows, error, "SELECT value FROM @vecstate WHERE id = ?",
                  INTEGER(STATE_CALIBRATION + index));
    if (host_step(row, error))
        checked_read(row, 0, calibration, sizeof *calibration, STATE_CALIBRATION + index, error);
    sqlite3_reset(row);
    return !failed(error);
}

/* Creating */

#define HEADER "@state(version INTEGER, identity INTEGER)"
#define VALUES_TABLE "@vecstate(id INTEGER PRIMARY KEY, value BLOB)"

static bool write_header(StateTable *stored, Error *error) {
    return sql_execute(stored->shadows, error, "DELETE FROM @state") &&
           sql_execute(stored->shadows, error,
                       "INSERT INTO @state(version, identity) VALUES (?, ?)",
                       INTEGER(FORMAT_VERSION), INTEGER(fresh_stamp()));
}

bool state_create(StateTable *stored, Error *error) {
    return sql_run(stored->shadows, "CREATE TABLE " HEADER "; CREATE TABLE " VALUES_TABLE, error) &&
           write_header(stored, error);
}

bool state_mend(StateTable *stored, Error *error) {
    State state;
    if (!sql_run(stored->shadows,
                 "CREATE TABLE IF NOT EXISTS " HEADER "; CREATE TABLE IF NOT EXISTS " VALUES_TABLE,
                 error))
        return false;
    if (state_read(stored, &state, error)) return true;
    if (error->kind != ERROR_CORRUPT) return false;
    error_clear(error);
    return write_header(stored, error) &&
           sql_execute(stored->shadows, error, "DELETE FROM @vecstate WHERE id <= ?",
                       INTEGER(STATE_RECALL));
}

/* SQLite drops no table while a statement is running, so the old columns stay, empty. */
bool state_upgrade(StateTable *stored, const State *old, Error *error) {
    return sql_run(stored->shadows, "CREATE TABLE IF NOT EXISTS " VALUES_TABLE, error) &&
           write_header(stored, error) && put(stored, STATE_LAYOUT, INTEGER(old->layout), error) &&
           state_set_recall(stored, old->recall, error);
}

/* Writing */

bool state_note_write(StateTable *stored, Error *error) {
    return put(stored, STATE_STAMP, INTEGER(fresh_stamp()), error);
}

bool state_note_layout(StateTable *stored, Error *error) {
    return put(stored, STATE_LAYOUT, INTEGER(fresh_stamp()), error) &&
           state_note_write(stored, error);
}

bool state_note_optimized(StateTable *stored, Error *error) {
    State state;
    return state_read(stored, &state, error) &&
           put(stored, STATE_OPTIMIZED, INTEGER(state.stamp), error);
}

bool state_set_recall(StateTable *stored, double recall, Error *error) {
    return put(stored, STATE_RECALL, REAL(recall), error) && state_note_write(stored, error);
}

bool state_set_number(StateTable *stored, StateKey key, int64_t number, Error *error) {
    return put(stored, key, INTEGER(number), error);
}

bool state_set_dim(StateTable *stored, int dim, Error *error) {
    return put(stored, STATE_DIM, INTEGER(dim), error) && state_note_write(stored, error);
}

bool state_write_calibration(StateTable *stored, int index, const Calibration *calibration,
                             Error *error) {
    if (calibration)
        checked_write(stored->shadows, PUT, STATE_CALIBRATION + index, calibration,
                      sizeof *calibration, error);
    else
        sql_execute(stored->shadows, error, "DELETE FROM @vecstate WHERE id = ?",
                    INTEGER(STATE_CALIBRATION + index));
    return state_note_write(stored, error);
}

bool state_rewrite_stamp(StateTable *stored, int64_t count, Error *error) {
    State state;
    return state_read(stored, &state, error) &&
           sql_execute(stored->shadows, error,
                       "WITH n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n LIMIT ?3) "
                       "REPLACE INTO @vecstate SELECT ?1, ?2 FROM n",
                       INTEGER(STATE_STAMP), INTEGER(state.stamp), INTEGER(count));
}
