#include "table/transaction.h"

#include "table/atomic.h"
#include "table/content/sync.h"
#include "table/index/erase.h"
#include "table/index/rebuild.h"
#include "table/index/upkeep.h"
#include "table/store/vecmodel.h"

void transaction_begin(Table *table) {
    Transaction *transaction = &table->transaction;
    transaction->identity = 0;
    transaction->format_checked = transaction->upgraded = false;
    atomic_note_rollback(transaction, -1);
    for (int i = 0; i < table->declaration.vector_count; i++)
        table->indexers[i].writes = table->indexers[i].unerased.count = 0;
}

void transaction_roll_back(Table *table, int savepoint) {
    table->connection->changes++;
    table->transaction.format_checked = false;
    atomic_note_rollback(&table->transaction, savepoint);
}

static bool upgrade(Table *table, void *old_state, Error *error) {
    table->transaction.upgraded = true;
    return state_upgrade(&table->state, old_state, error) &&
           vecmodel_create(&table->shadows, error);
}

bool transaction_check_format(Table *table, Error *error) {
    State state;
    if (table->transaction.format_checked) return true;
    if (table_read_state(table, &state, error) && state.version < FORMAT_VERSION &&
        atomic_run(table, STEP_UNFORESEEN, upgrade, &state, error))
        table_read_state(table, &state, error);
    if (failed(error)) return false;
    table->transaction.format_checked = true;
    table->transaction.identity = state.identity;
    transaction_note_recall(table, state.recall);
    return true;
}

void transaction_note_recall(Table *table, double recall) {
    for (int i = 0; i < table->declaration.vector_count; i++)
        table->indexers[i].wants_lists = recall < 1;
}

bool transaction_rebuild(Table *table, ProgressMode mode, Error *error) {
    if (table->content && !sync_restart(table->content, &table->state, error)) return false;
    for (int i = 0; i < table->declaration.vector_count; i++) {
        table->indexers[i].writes = 0;
        table->indexers[i].upkeep_due = false;
        if (!index_rebuild(&table->indexes[i], mode, error)) return false;
    }
    return state_note_optimized(&table->state, error);
}

/* Committing */

/* Format 1 kept the codes of deleted rows, exact means as centroids, and a calibration of another
 * kind. A damaged vector stops the rebuild before it changes anything, and must not stop the write,
 * which may be the one that mends another. */
static bool finish_upgrade(Table *table, Error *error) {
    int64_t changes = sqlite3_total_changes64(table->owner.db);
    if (!transaction_rebuild(table, PROGRESS_OFF, error) && error->kind == ERROR_CORRUPT &&
        sqlite3_total_changes64(table->owner.db) == changes)
        error_clear(error);
    return !failed(error);
}

static bool keep_up(Table *table, const State *state, Error *error) {
    if (table->transaction.upgraded && !state->optimized) return finish_upgrade(table, error);
    bool all_rebuilt = true;
    for (int i = 0; i < table->declaration.vector_count; i++) {
        bool rebuilt = false;
        if (!upkeep_at_commit(&table->indexers[i], state, &rebuilt, error)) return false;
        all_rebuilt &= rebuilt;
    }
    return !all_rebuilt || state_note_optimized(&table->state, error);
}

/* Erasing comes last, because upkeep also takes rows out of chunks. */
static bool tidy(Table *table, const State *state, Error *error) {
    table->owner.verifying = !atomic_is_proven(table, STEP_ADD_CODE | STEP_COMMIT);
    keep_up(table, state, error);
    for (int i = 0; i < table->declaration.vector_count && !failed(error); i++)
        erase_removed_rows(&table->indexers[i], error);
    table->owner.verifying = false;
    return !failed(error);
}

/* This runs upkeep and erasing at once, not at the commit. They read vectors, which may have
 * changed again by then. The index holds none of the user's data, so a rebuild mends any damage. */
bool transaction_store_pending(Table *table, Error *error) {
    Indexer *indexer = table->indexers;
    bool needs_rebuild = false;
    State state;
    if (sync_pending(table->content, indexer, &needs_rebuild, error) && !needs_rebuild &&
        table_read_state(table, &state, error))
        tidy(table, &state, error);
    if (error->kind == ERROR_CORRUPT) {
        error_clear(error);
        needs_rebuild = true;
    }
    bool ok =
        !failed(error) && (!needs_rebuild || transaction_rebuild(table, PROGRESS_AUTO, error));
    indexer->writes = indexer->unerased.count = 0;
    indexer->upkeep_due = false;
    return ok;
}

static bool needs_tidying(const Table *table) {
    bool due = table->transaction.upgraded;
    for (int i = 0; i < table->declaration.vector_count; i++)
        due |= table->indexers[i].upkeep_due || table->indexers[i].unerased.count;
    return due;
}

/* No call sets what changes() returns; only a statement that changes so many rows does. */
static bool restore_changes(Table *table, int64_t changes, Error *error) {
    if (sqlite3_changes64(table->owner.db) == changes ||
        state_rewrite_stamp(&table->state, changes, error))
        return true;
    /* An authorizer or a limit may bar that statement, which is not worth the transaction. */
    if (sql_was_forbidden(error) || host_refused(error)) error_clear(error);
    return !failed(error);
}

/* After ROLLBACK TO, the table may be gone, another may have its name, or it may be back in
 * format 1. */
static bool is_still_written(Table *table, State *state, Error *error) {
    if (!table_read_state(table, state, error) && host_refused(error)) error_clear(error);
    return state->version == FORMAT_VERSION && state->identity == table->transaction.identity;
}

bool transaction_commit(Table *table, Error *error) {
    State state;
    if (!atomic_check_whole(&table->transaction, error)) return false;
    if (!needs_tidying(table) || !is_still_written(table, &state, error)) return !failed(error);
    int64_t changes = sqlite3_changes64(table->owner.db);
    return atomic_begin(table, error) && tidy(table, &state, error) &&
           atomic_prove(table, STEP_COMMIT, error) && restore_changes(table, changes, error);
}
