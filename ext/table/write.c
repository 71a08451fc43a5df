#include "table/write.h"

#include "table/atomic.h"
#include "table/index/flat.h"
#include "table/index/upkeep.h"
#include "table/transaction.h"

/* What a write will do to one vector column. */
typedef struct {
    Placements leaving; /* the rows that lose their vectors */
    Buffer stored;      /* the bytes of the vector to store, if any */
    FloatArray coded;   /* the same in code space, if it gets a code */
} ColumnWrite;

/* What a write to one row will do. */
typedef struct {
    RowChange change; /* it has no values for a DELETE */
    Steps steps;
    bool sets_dim; /* it brings the first vector of a float[] column */
    int64_t rowid; /* of the row that was written */
    ColumnWrite *columns;
} RowWrite;

/* Planning */

/* The rowid can be set through its own name, or through the INTEGER PRIMARY KEY. */
static sqlite3_value *given_rowid(const Table *table, const RowChange *change) {
    if (table->declaration.rowid_alias == ROWID) return change->rowid;
    sqlite3_value *key = change->values[table->declaration.rowid_alias];
    bool untouched = change->exists
                         ? sqlite3_value_nochange(key) || is_rowid(key, change->old_rowid)
                         : value_is_null(key);
    return untouched ? change->rowid : key;
}

static bool plan_removal(Table *table, RowWrite *write, int number, int64_t rowid, Error *error) {
    Placement row = {rowid, 0};
    bool coded = homes_find(&table->indexes[number].shadows, rowid, &row.chunk, error);
    write->steps |= steps_of_column(STEP_REMOVE_VECTOR | (coded ? STEP_REMOVE_CODE : 0), number);
    return !failed(error) && array_push(&write->columns[number].leaving, row, error);
}

static bool plan_row_removal(Table *table, RowWrite *write, int64_t rowid, Error *error) {
    for (int i = 0; i < table->declaration.vector_count; i++)
        if (!plan_removal(table, write, i, rowid, error)) return false;
    return true;
}

/* Once both steps of the tail are proven, there is no need to look. */
static Steps foresee_tail(Table *table, int number, Error *error) {
    if (atomic_is_proven(table, steps_of_column(STEP_OPEN_TAIL | STEP_SEAL_TAIL, number))) return 0;
    TailForecast tail = flat_foresee(&table->indexers[number], error);
    return (tail.opens ? STEP_OPEN_TAIL : 0U) | (tail.seals ? STEP_SEAL_TAIL : 0U);
}

/* The code is made from the vector as it will read back, after any rounding. */
static bool plan_addition(Table *table, RowWrite *write, int number, const float *vector,
                          Error *error) {
    const Index *index = &table->indexes[number];
    ColumnWrite *column = &write->columns[number];
    ElementType element = index->vectors->element;
    int dim = index_dim(index);
    void *stored = buffer_extend(&column->stored, elements_size(element, dim), error);
    float *coded = array_extend(&column->coded, (size_t)dim, error);
    if (!stored || !coded || !elements_pack(element, stored, vector, dim, error)) return false;
    Steps steps = STEP_ADD_VECTOR;
    if (to_code_space(index->metric, coded, elements_unpack(element, coded, stored, dim), dim))
        steps |= STEP_ADD_CODE | foresee_tail(table, number, error);
    else
        column->coded.count = 0;
    write->steps |= steps_of_column(steps, number);
    return !failed(error);
}

/* A float[] column takes the dimension of a vector that is written while it has no other. */
static bool plan_dim(Table *table, RowWrite *write, sqlite3_value *value, Error *error) {
    StoredVectors *vectors = table_vectors(table, 0);
    Vector vector = {0};
    if (vector_read_unchecked(&vector, value, error) && vector.dim != vectors->source.dim &&
        vectors_are_none(vectors, error)) {
        vectors->source.dim = vector.dim;
        write->sets_dim = true;
        write->steps |= STEP_UNFORESEEN;
    }
    vector_free(&vector);
    return !failed(error);
}

static bool plan_new_vector(Table *table, RowWrite *write, int number, sqlite3_value *value,
                            Error *error) {
    const VectorColumn *declared = &table->declaration.vectors[number];
    const Column *column = &table->declaration.columns[declared->column];
    if (value_is_null(value))
        return !column->not_null ||
               fail_with_code(error, SQLITE_CONSTRAINT_NOTNULL, "NOT NULL constraint failed: %s.%s",
                              table->owner.name, column->name);
    Vector vector = {0};
    bool ok = (declared->dim || plan_dim(table, write, value, error)) &&
              source_accept(table->indexes[number].vectors, &vector, value, error) &&
              plan_addition(table, write, number, vector.values, error);
    vector_free(&vector);
    return ok;
}

/* A vector that an UPDATE leaves alone still has to follow a change of rowid. To sqlite-vec,
 * setting it to NULL leaves it alone. */
static bool plan_column(Table *table, RowWrite *write, int number, Error *error) {
    const RowChange *change = &write->change;
    sqlite3_value *value = change->values[table->declaration.vectors[number].column];
    if (!change->exists) return plan_new_vector(table, write, number, value, error);
    bool ignored = table->declaration.dialect == DIALECT_VEC0 && value_is_null(value);
    if (!sqlite3_value_nochange(value) && !ignored) {
        plan_new_vector(table, write, number, value, error);
    } else if (write->steps & STEP_CHANGE_ROWID) {
        const float *kept = source_read(table->indexes[number].vectors, change->old_rowid, error);
        if (kept) plan_addition(table, write, number, kept, error);
    } else {
        return true;
    }
    return plan_removal(table, write, number, change->old_rowid, error);
}

/* Without REPLACE, a clash ends the write before it changes anything. Knowing that spares a journal
 * for each row of an INSERT OR IGNORE that adds nothing. */
static bool plan_clashes(Table *table, RowWrite *write, Error *error) {
    if (!write->change.replace && atomic_is_proven(table, write->steps)) return true;
    Rowids clashes = {0};
    rows_list_clashes(&table->rows, &write->change, &clashes, error);
    if (write->change.replace) {
        write->steps |= STEP_REPLACE;
        for (size_t i = 0; i < clashes.count; i++)
            plan_row_removal(table, write, clashes.items[i], error);
    } else if (clashes.count) {
        write->steps = 0;
    }
    array_free(&clashes);
    return !failed(error);
}

static bool plan_put(Table *table, RowWrite *write, Error *error) {
    RowChange *change = &write->change;
    change->rowid = given_rowid(table, change);
    if (change->exists && !is_rowid(change->rowid, change->old_rowid))
        write->steps |= STEP_CHANGE_ROWID;
    for (int i = 0; i < table->declaration.vector_count; i++)
        if (!plan_column(table, write, i, error)) return false;
    return plan_clashes(table, write, error);
}

/* Carrying it out */

static bool write_column(Indexer *indexer, StoredVectors *vectors, const ColumnWrite *column,
                         int64_t rowid, Error *error) {
    indexer->writes += column->leaving.count || column->coded.count;
    for (size_t i = 0; i < column->leaving.count; i++) {
        Placement row = column->leaving.items[i];
        if ((row.chunk && !upkeep_remove_row(indexer, row, error)) ||
            !vectors_delete(vectors, row.rowid, error))
            return false;
    }
    return (!column->stored.size || vectors_insert(vectors, rowid, column->stored.bytes, error)) &&
           (!column->coded.count || upkeep_add_row(indexer, rowid, column->coded.items, error));
}

/* The chunks of the old dimension have no rows, but may not have been dropped yet. */
static bool store_dim(Table *table, Error *error) {
    Index *index = &table->indexes[0];
    return index_define(index, DEFINE_AFRESH, error) &&
           state_set_dim(&table->state, index_dim(index), error);
}

static bool carry_out(Table *table, void *context, Error *error) {
    RowWrite *write = context;
    if (!(write->change.values ? rows_write(&table->rows, &write->change, &write->rowid, error)
                               : rows_delete(&table->rows, write->change.old_rowid, error)) ||
        (write->sets_dim && !store_dim(table, error)))
        return false;
    for (int i = 0; i < table->declaration.vector_count; i++)
        if (!write_column(&table->indexers[i], table_vectors(table, i), &write->columns[i],
                          write->rowid, error))
            return false;
    return state_note_write(&table->state, error);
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
    for (int i = 0; i < HIDDEN_COUNT; i++)
        if (!value_is_null(hidden[i]))
            return fail(error, ERROR_INPUT, "distance, similarity, k and recall cannot be stored");
    return true;
}

static bool run(Table *table, RowWrite *write, Error *error) {
    const RowChange *change = &write->change;
    if (!table_check_writable(table, error)) return false;
    if (change->values &&
        !refuse_hidden(change->values + table->declaration.count, change->exists, error))
        return false;
    if (transaction_check_format(table, error) && atomic_begin(table, error) &&
        (change->values ? plan_put(table, write, error)
                        : plan_row_removal(table, write, change->old_rowid, error)))
        atomic_run(table, write->steps, carry_out, write, error);
    /* If the new dimension was not stored after all, the next write must read the old one again. */
    if (write->sets_dim) table->transaction.format_checked = false;
    return !failed(error);
}

bool write_row(Table *table, int count, sqlite3_value **arguments, int64_t *rowid, Error *error) {
    ColumnWrite columns[MAX_VECTOR_COLUMNS];
    memset(columns, 0, (size_t)table->declaration.vector_count * sizeof *columns);
    RowChange change = {.exists = !value_is_null(arguments[0]),
                        .old_rowid = sqlite3_value_int64(arguments[0])};
    if (count > 1) {
        change.replace = sqlite3_vtab_on_conflict(table->owner.db) == SQLITE_REPLACE;
        change.rowid = arguments[1];
        change.values = arguments + 2;
    }
    RowWrite write = {change, STEP_STAMP, .rowid = *rowid, .columns = columns};
    run(table, &write, error);
    *rowid = write.rowid;
    for (int i = 0; i < table->declaration.vector_count; i++) {
        array_free(&columns[i].leaving);
        buffer_free(&columns[i].stored);
        array_free(&columns[i].coded);
    }
    return !failed(error);
}
