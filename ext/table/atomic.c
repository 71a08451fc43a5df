#include "table/atomic.h"

#include <limits.h>

typedef struct WaitingWrite {
    Table *table;
    Steps steps;
    Write *write;
    void *context;
    Error *error;
    bool started, done;
} WaitingWrite;

/* SQLite prepares a statement anew after the authorizer or the schema has changed. */
bool atomic_begin(Table *table, Error *error) {
    Transaction *transaction = &table->transaction;
    sqlite3_stmt *sentinel = sql_query(&table->shadows, error, "SELECT 1 FROM @state WHERE 0");
    host_step(sentinel, error);
    sqlite3_reset(sentinel);
    if (failed(error)) return false;
    size_t length_limit = host_size_limit(table->owner.db);
    if (sqlite3_stmt_status(sentinel, SQLITE_STMTSTATUS_REPREPARE, true) ||
        length_limit != transaction->length_limit)
        transaction->proven = 0;
    transaction->length_limit = length_limit;
    return true;
}

/* An authorizer can make a column read as NULL, and a WHERE then matches nothing, with no error.
 * None of these values is ever NULL otherwise. */
static const char *const FIRST_DATA_ROWS[] = {"SELECT rowid FROM #rows", "SELECT id FROM @vectors",
                                              "SELECT id FROM @rests"};
static const char *const FIRST_INDEX_ROWS[] = {
    "SELECT * FROM @chunks", "SELECT * FROM @homes",    "SELECT id FROM @centres",
    "SELECT id FROM @codes", "SELECT id FROM @changes", "SELECT id FROM #vecstate",
};

static bool check_visible(Shadows *shadows, const char *sql, Error *error) {
    sqlite3_stmt *row = sql_query(shadows, error, sql);
    int columns = host_step(row, error) ? sqlite3_column_count(row) : 0;
    for (int i = 0; i < columns; i++)
        if (sqlite3_column_type(row, i) == SQLITE_NULL)
            fail(error, ERROR_INPUT, "a shadow table is damaged, or the authorizer hides a column");
    sqlite3_reset(row);
    return !failed(error);
}

static bool check_all_visible(Table *table, Error *error) {
    State state;
    for (int column = 0; column < table->declaration.vector_count; column++) {
        Shadows *shadows = &table->indexes[column].shadows;
        for (size_t i = 0; !table->content && i < COUNT_OF(FIRST_DATA_ROWS); i++)
            check_visible(shadows, FIRST_DATA_ROWS[i], error);
        for (size_t i = 0; i < COUNT_OF(FIRST_INDEX_ROWS); i++)
            check_visible(shadows, FIRST_INDEX_ROWS[i], error);
    }
    return state_read(&table->state, &state, error);
}

bool atomic_prove(Table *table, Steps steps, Error *error) {
    if (atomic_is_proven(table, steps)) return !failed(error);
    if (!check_all_visible(table, error)) return false;
    table->transaction.proven |= steps & ~(Steps)STEP_UNFORESEEN;
    return true;
}

/* False if it failed after changing something. */
static bool attempt(WaitingWrite *waiting) {
    Table *table = waiting->table;
    int64_t changes = sqlite3_total_changes64(table->owner.db);
    waiting->started = true;
    table->owner.verifying = !atomic_is_proven(table, waiting->steps);
    waiting->done = waiting->write(table, waiting->context, waiting->error) &&
                    atomic_prove(table, waiting->steps, waiting->error);
    table->owner.verifying = false;
    return !failed(waiting->error) || sqlite3_total_changes64(table->owner.db) == changes;
}

bool atomic_resume(Connection *connection, int *code) {
    WaitingWrite *waiting = connection->waiting_write;
    if (!waiting) return false;
    connection->waiting_write = NULL;
    *code = attempt(waiting) ? SQLITE_OK : SQLITE_ERROR;
    return true;
}

/* Runs the write inside an INSERT from a SELECT, for which SQLite keeps a statement journal. The
 * statement is not cached, because it would keep the virtual table from being disconnected. */
static void attempt_with_journal(WaitingWrite *waiting) {
    Table *table = waiting->table;
    Error *error = waiting->error;
    sqlite3_stmt *insert =
        host_prepare(table->owner.db, error, "INSERT INTO \"%w\".\"%w\"(rowid) SELECT NULL WHERE 1",
                     table->owner.schema, table->owner.name);
    table->connection->waiting_write = waiting;
    host_step(insert, error);
    table->connection->waiting_write = NULL;
    sqlite3_finalize(insert);
}

/* An authorizer may allow a write but no INSERT into the table, and so no journal. If it also stops
 * every SELECT or INSERT, that must show while no row has changed. */
static void prepare_without_journal(Table *table, Error *error) {
    if (sql_was_forbidden(error)) error_clear(error);
    if (check_all_visible(table, error) && table->state.in_current_format)
        state_note_write(&table->state, error);
}

/* Outside a transaction, SQLite itself undoes all of a statement that fails. */
bool atomic_run(Table *table, Steps steps, Write *write, void *context, Error *error) {
    WaitingWrite waiting = {table, steps, write, context, error, false, false};
    if (!failed(error) && !atomic_is_proven(table, steps) &&
        !sqlite3_get_autocommit(table->owner.db)) {
        attempt_with_journal(&waiting);
        if (!waiting.started) prepare_without_journal(table, error);
    }
    if (!waiting.started && !failed(error) && !attempt(&waiting) && !table->transaction.torn) {
        table->transaction.torn = true;
        table->transaction.first_savepoint_after = INT_MAX;
    }
    return waiting.done && !failed(error);
}

void atomic_note_savepoint(Transaction *transaction, int savepoint) {
    transaction->first_savepoint_after = MIN(transaction->first_savepoint_after, savepoint);
}

void atomic_note_rollback(Transaction *transaction, int savepoint) {
    if (savepoint < transaction->first_savepoint_after) transaction->torn = false;
}

bool atomic_check_whole(const Transaction *transaction, Error *error) {
    return !transaction->torn ||
           fail(error, ERROR_INPUT, "cannot commit, because a write has failed half-way");
}
