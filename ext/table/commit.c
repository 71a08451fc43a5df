#include "table/commit.h"

#include "table/atomic.h"
#include "table/erase.h"
#include "table/state.h"
#include "table/upkeep.h"

/* Erasing comes last, because upkeep also takes rows out of chunks. */
static bool tidy(Table *table, const State *state, Error *error) {
    table->atomic.verifying = !atomic_is_proven(table, STEP_ADD_CODE | STEP_COMMIT);
    if (upkeep_at_commit(table, state, error)) erase_removed_rows(table, error);
    table->atomic.verifying = false;
    return !failed(error);
}

/* No call sets what changes() returns; only a statement that changes so many rows does. */
static bool restore_changes(Table *table, int64_t changes, Error *error) {
    if (sqlite3_changes64(table->db) == changes || state_rewrite_token(table, changes, error))
        return true;
    /* An authorizer or a limit may bar that statement, which is not worth the transaction. */
    if (sql_was_forbidden(error) || host_refused(error)) error_clear(error);
    return !failed(error);
}

/* After ROLLBACK TO, the table may be gone, another may have its name, or it may be back in
 * format 1. */
static bool is_still_written(Table *table, State *state, Error *error) {
    if (!state_read(table, state, error) && host_refused(error)) error_clear(error);
    return state->version == FORMAT_VERSION && state->identity == table->identity;
}

bool commit_prepare(Table *table, Error *error) {
    State state;
    if (!atomic_check_whole(table, error)) return false;
    bool due = table->upkeep_due || table->upgraded || table->unerased.size;
    if (!due || !is_still_written(table, &state, error)) return !failed(error);
    int64_t changes = sqlite3_changes64(table->db);
    return atomic_begin(table, error) && tidy(table, &state, error) &&
           atomic_prove(table, STEP_COMMIT, error) && restore_changes(table, changes, error);
}
