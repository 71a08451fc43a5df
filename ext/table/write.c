#include "table/write.h"

#include "search/space.h"
#include "table/atomic.h"
#include "table/columns.h"
#include "table/commands.h"
#include "table/loose.h"
#include "table/state.h"
#include "table/upkeep.h"
#include "table/vectors.h"

/* What a write to one row will do. */
typedef struct {
    RowChange change; /* it has no values for a DELETE */
    unsigned steps;
    Buffer leaving;  /* Moves: the rows that lose their vectors, with a home of 0 for no code */
    Buffer vector;   /* the one to store, if any */
    Buffer embedded; /* the same as codes see it */
    bool coded;      /* whether it gets a code */
    int64_t rowid;   /* of the row that was written */
} RowWrite;

/* Planning */

static bool copy_vector(const Table *table, const float *vector, Buffer *copy, Error *error) {
    return vector
               ? buffer_append(copy, vector, (size_t)table->declaration.dim * sizeof *vector, error)
               : !failed(error);
}

/* Leaves the buffer empty for NULL. */
static bool read_new_vector(Table *table, sqlite3_value *value, Buffer *out, Error *error) {
    const Declaration *declaration = &table->declaration;
    const Column *column = &declaration->columns[declaration->vector];
    if (value_is_null(value))
        return !column->not_null ||
               fail_with_code(error, SQLITE_CONSTRAINT_NOTNULL, "NOT NULL constraint failed: %s.%s",
                              table->name, column->name);
    Vector vector = {0};
    bool ok = vectors_accept(table, &vector, value, error) &&
              copy_vector(table, vectors_round(table, vector.values, error), out, error);
    vector_free(&vector);
    return ok;
}

/* The rowid can be set through its own name, or through the INTEGER PRIMARY KEY. */
static sqlite3_value *given_rowid(const Table *table, const RowChange *change) {
    if (table->declaration.rowid_alias == ROWID) return change->rowid;
    sqlite3_value *key = change->values[table->declaration.rowid_alias];
    bool untouched = change->exists
                         ? sqlite3_value_nochange(key) || is_rowid(key, change->old_rowid)
                         : value_is_null(key);
    return untouched ? change->rowid : key;
}

static bool plan_removal(Table *table, RowWrite *write, int64_t rowid, Error *error) {
    Move move = {rowid, 0};
    write->steps |= STEP_REMOVE_VECTOR;
    if (home_find(table, rowid, &move.home, error)) write->steps |= STEP_REMOVE_CODE;
    return !failed(error) && buffer_append(&write->leaving, &move, sizeof move, error);
}

static bool plan_addition(Table *table, RowWrite *write, Error *error) {
    if (write->vector.size == 0) return true;
    float *embedded = buffer_extend(&write->embedded, write->vector.size, error);
    if (!embedded) return false;
    write->steps |= STEP_ADD_VECTOR;
    write->coded = space_embed(table->declaration.metric, embedded,
                               BUFFER_ITEMS(float, &write->vector), table->declaration.dim);
    if (write->coded) write->steps |= STEP_ADD_CODE | loose_foresee_steps(table, error);
    return !failed(error);
}

/* Without REPLACE, a clash ends the write before it changes anything. Knowing that spares a journal
 * for each row of an INSERT OR IGNORE that adds nothing. */
static bool plan_clashes(Table *table, RowWrite *write, Error *error) {
    if (!write->change.replace && atomic_is_proven(table, write->steps)) return true;
    Buffer clashes = {0};
    columns_list_clashes(table, &write->change, &clashes, error);
    if (write->change.replace) {
        write->steps |= STEP_REPLACE;
        for (size_t i = 0; i < BUFFER_COUNT(int64_t, &clashes); i++)
            plan_removal(table, write, BUFFER_ITEMS(int64_t, &clashes)[i], error);
    } else if (clashes.size) {
        write->steps = 0;
    }
    buffer_free(&clashes);
    return !failed(error);
}

static bool plan_put(Table *table, RowWrite *write, Error *error) {
    RowChange *change = &write->change;
    sqlite3_value *value = change->values[table->declaration.vector];
    change->rowid = given_rowid(table, change);
    bool kept = change->exists && sqlite3_value_nochange(value);
    bool moved = change->exists && !is_rowid(change->rowid, change->old_rowid);
    if (moved) write->steps |= STEP_CHANGE_ROWID;
    if (!kept)
        read_new_vector(table, value, &write->vector, error);
    else if (moved)
        copy_vector(table, vectors_read(table, change->old_rowid, error), &write->vector, error);
    if (change->exists && (moved || !kept)) plan_removal(table, write, change->old_rowid, error);
    return !failed(error) && plan_addition(table, write, error) &&
           plan_clashes(table, write, error);
}

/* Carrying it out */

static bool remove_vector(Table *table, Move row, Error *error) {
    ChunkEntry entry;
    if (row.home) {
        if (!directory_find(table, row.home, &entry, error))
            return fail_damaged(error, "no chunk holds the code of rowid", row.rowid);
        if (chunks_remove_row(table, &entry, row.rowid, error)) upkeep_notice(table, &entry);
    }
    return vectors_delete(table, row.rowid, error);
}

static bool add_vector(Table *table, const RowWrite *write, Error *error) {
    if (!vectors_insert(table, write->rowid, BUFFER_ITEMS(float, &write->vector), error))
        return false;
    if (!write->coded) return true;
    if (!loose_add(table, write->rowid, BUFFER_ITEMS(float, &write->embedded), error)) return false;
    upkeep_notice(table, &table->tail);
    return true;
}

static bool carry_out(Table *table, void *context, Error *error) {
    RowWrite *write = context;
    if (!(write->change.values ? columns_write(table, &write->change, &write->rowid, error)
                               : columns_delete(table, write->change.old_rowid, error)))
        return false;
    for (size_t i = 0; i < BUFFER_COUNT(Move, &write->leaving); i++)
        remove_vector(table, BUFFER_ITEMS(Move, &write->leaving)[i], error);
    return !failed(error) && (!write->vector.size || add_vector(table, write, error)) &&
           state_note_write(table, error);
}

static bool upgrade(Table *table, void *old_state, Error *error) {
    table->upgraded = true;
    return state_upgrade(table, old_state, error);
}

bool write_check_format(Table *table, Error *error) {
    State state;
    if (table->format_checked) return true;
    if (state_read(table, &state, error) && state.version < FORMAT_VERSION &&
        atomic_run(table, STEP_UNFORESEEN, upgrade, &state, error))
        state_read(table, &state, error);
    if (failed(error)) return false;
    table->format_checked = true;
    table->identity = state.identity;
    table->recall = state.recall;
    return true;
}

/* Before SQLite 3.44, UPDATE FROM hands back what a search gave for the hidden columns. */
static bool is_echo_of_search(sqlite3_value **hidden) {
    return !sqlite3_value_nochange(hidden[HIDDEN_SELF]) &&
           sqlite3_value_type(hidden[HIDDEN_DISTANCE]) == SQLITE_FLOAT &&
           sqlite3_value_type(hidden[HIDDEN_SIMILARITY]) == SQLITE_FLOAT;
}

static bool refuse_hidden(sqlite3_value **hidden, bool updating, Error *error) {
    if (updating && is_echo_of_search(hidden)) return true;
    if (!value_is_null(hidden[HIDDEN_SELF]))
        return fail(error, ERROR_INPUT, "a command is given by INSERT, and cannot be stored");
    for (int i = HIDDEN_K; i < HIDDEN_COUNT; i++)
        if (!value_is_null(hidden[i]))
            return fail(error, ERROR_INPUT, "distance, similarity, k and recall cannot be stored");
    return true;
}

bool write_row(Table *table, int count, sqlite3_value **arguments, int64_t *rowid, Error *error) {
    RowWrite write = {
        {.exists = !value_is_null(arguments[0]), .old_rowid = sqlite3_value_int64(arguments[0])},
        .steps = STEP_TOKEN,
        .rowid = *rowid};
    RowChange *change = &write.change;
    if (count > 1) {
        change->replace = sqlite3_vtab_on_conflict(table->db) == SQLITE_REPLACE;
        change->rowid = arguments[1];
        change->values = arguments + 2;
        sqlite3_value **hidden = change->values + table->declaration.count;
        if (!change->exists && !value_is_null(hidden[HIDDEN_SELF]))
            return command_run(table, hidden[HIDDEN_SELF], error);
        if (!refuse_hidden(hidden, change->exists, error)) return false;
    }
    table->writes++;
    if (write_check_format(table, error) && atomic_begin(table, error) &&
        (change->values ? plan_put(table, &write, error)
                        : plan_removal(table, &write, change->old_rowid, error)))
        atomic_run(table, write.steps, carry_out, &write, error);
    *rowid = write.rowid;
    buffer_free(&write.leaving);
    buffer_free(&write.vector);
    buffer_free(&write.embedded);
    return !failed(error);
}
