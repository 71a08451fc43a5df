#include "table/cursor.h"

#include "sqlite/vector.h"
#include "table/columns.h"
#include "table/joinindex.h"
#include "table/search.h"
#include "table/vectors.h"

enum { MOST_DEMAND = 2048 };

typedef struct {
    sqlite3_vtab_cursor base;
    Table *table;
    const Plan *plan;
    bool has_row, version_checked;
    Hit hit; /* a scan uses only its rowid */

    /* A scan steps through the columns. A search looks them up if they are asked for. */
    sqlite3_stmt *columns;
    enum { COLUMNS_STALE, COLUMNS_READY, COLUMNS_GONE } fetched;

    Condition condition; /* of a scan */
    Search *search;
    size_t rank; /* of the next hit */
    Pick pick;
    uint64_t changes; /* the connection's, when the search began */
} Cursor;

static int report(Cursor *cursor, const Error *error) {
    return host_fail_method(&cursor->table->base.zErrMsg, cursor->table->name, error);
}

int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out) {
    Cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor) return SQLITE_NOMEM;
    cursor->table = (Table *)table;
    cursor->table->cursors++;
    plan_forget(cursor->table);
    *out = &cursor->base;
    return SQLITE_OK;
}

/* SQLite rarely passes a LIMIT on, so the next search expects to be read as far as this one was. */
static void end_pass(Cursor *cursor) {
    Table *table = cursor->table;
    if (cursor->rank && !cursor->plan->has_k)
        table->demand = MIN(MAX(cursor->rank, table->demand / 4), MOST_DEMAND);
    cursor->rank = 0;
    cursor->has_row = false;
    sql_give_back(table, cursor->columns);
    cursor->columns = NULL;
    condition_free(&cursor->condition);
}

/* A correlated subquery opens a new cursor for each outer row, and then closes the old one. Leaving
 * the search with the table lets the new cursor go on with it. */
int cursor_close(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    Table *table = cursor->table;
    end_pass(cursor);
    if (cursor->search) {
        search_free(table->parked);
        table->parked = cursor->search;
    }
    if (--table->cursors == 0) {
        search_free(table->parked);
        table->parked = NULL;
        join_indexes_free(table);
    }
    free(cursor);
    return SQLITE_OK;
}

static bool start_search(Cursor *cursor, sqlite3_value **arguments, Error *error) {
    Table *table = cursor->table;
    if (!cursor->search) {
        cursor->search = table->parked ? table->parked : search_new(table, error);
        table->parked = NULL;
    }
    State state;
    Query query = {0};
    Condition condition = {0};
    if (cursor->search && state_read(table, &state, error) &&
        query_read(&query, table, cursor->plan, arguments, error) &&
        condition_read(&condition, table, cursor->plan, arguments, error) &&
        condition_pick(&cursor->pick, table, cursor->plan, arguments, error)) {
        cursor->changes = table->connection->changes;
        search_begin(cursor->search, &state, query, condition);
        return true;
    }
    query_free(&query);
    condition_free(&condition);
    return false;
}

static bool start_scan(Cursor *cursor, sqlite3_value **arguments, Error *error) {
    Table *table = cursor->table;
    const Plan *plan = cursor->plan;
    State state;
    if (!cursor->version_checked && !state_read(table, &state, error)) return false;
    cursor->version_checked = true;
    if (!condition_read(&cursor->condition, table, plan, arguments, error)) return false;

    sqlite3_str *sql = columns_select(table, plan->used);
    if (cursor->condition.sql) sqlite3_str_appendf(sql, " WHERE %s", cursor->condition.sql);
    if (plan->order)
        sqlite3_str_appendf(sql, " ORDER BY t.\"%w\" %s",
                            declaration_column(&table->declaration, plan->order_column)->name,
                            plan->order);
    cursor->columns = sql_borrow_built(table, sql, error);
    return condition_bind(&cursor->condition, cursor->columns, error);
}

int cursor_filter(sqlite3_vtab_cursor *base, int number, const char *plan, int count,
                  sqlite3_value **arguments) {
    (void)number, (void)count;
    Cursor *cursor = (Cursor *)base;
    Error error;
    error_clear(&error);
    end_pass(cursor);
    cursor->plan = (const Plan *)(const void *)plan;
    if (cursor->plan->refusal) error_set(&error, ERROR_INPUT, "%s", cursor->plan->refusal);
    bool started = !failed(&error) &&
                   (cursor->plan->search ? start_search : start_scan)(cursor, arguments, &error);
    return started ? cursor_next(base) : report(cursor, &error);
}

/* A row may have been deleted since it was ranked. */
static bool is_wanted(Cursor *cursor, Error *error) {
    if (cursor->pick.kind == PICK_ONE && cursor->hit.rowid != cursor->pick.rowid) return false;
    return cursor->changes == cursor->table->connection->changes ||
           vectors_read(cursor->table, cursor->hit.rowid, error);
}

static bool next_hit(Cursor *cursor, Error *error) {
    while (cursor->pick.kind != PICK_NONE && !failed(error) &&
           search_hit(cursor->search, cursor->rank++, &cursor->hit, error)) {
        if (!is_wanted(cursor, error)) continue;
        if (cursor->pick.kind == PICK_ONE) cursor->pick.kind = PICK_NONE;
        return true;
    }
    return false;
}

int cursor_next(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    Error error;
    error_clear(&error);
    if (cursor->plan->search) {
        cursor->has_row = next_hit(cursor, &error);
        cursor->fetched = COLUMNS_STALE;
    } else {
        cursor->has_row = host_step(cursor->columns, &error);
        if (cursor->has_row) cursor->hit.rowid = sqlite3_column_int64(cursor->columns, 0);
        cursor->fetched = COLUMNS_READY;
    }
    return report(cursor, &error);
}

int cursor_eof(sqlite3_vtab_cursor *cursor) {
    return !((Cursor *)cursor)->has_row;
}

int cursor_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid) {
    *rowid = ((Cursor *)cursor)->hit.rowid;
    return SQLITE_OK;
}

static void fetch_columns(Cursor *cursor, Error *error) {
    if (!cursor->columns) {
        sqlite3_str *sql = columns_select(cursor->table, cursor->plan->used);
        sqlite3_str_appendall(sql, " WHERE rowid = ?");
        cursor->columns = sql_borrow_built(cursor->table, sql, error);
    }
    sqlite3_reset(cursor->columns);
    bool found = cursor->columns &&
                 value_bind(cursor->columns, 1, INTEGER(cursor->hit.rowid), error) &&
                 host_step(cursor->columns, error);
    cursor->fetched = found ? COLUMNS_READY : COLUMNS_GONE;
}

static void return_declared(Cursor *cursor, sqlite3_context *context, int column, Error *error) {
    const Declaration *declaration = &cursor->table->declaration;
    if (column == declaration->rowid_alias) {
        sqlite3_result_int64(context, cursor->hit.rowid);
    } else if (column == declaration->vector) {
        const float *vector = vectors_read(cursor->table, cursor->hit.rowid, error);
        if (vector) result_vector(context, vector, declaration->dim);
    } else {
        if (cursor->fetched == COLUMNS_STALE) fetch_columns(cursor, error);
        if (cursor->fetched == COLUMNS_READY)
            sqlite3_result_value(context, sqlite3_column_value(cursor->columns, column + 1));
    }
}

static Value hidden_value(const Cursor *cursor, int hidden) {
    const Query *query = &cursor->search->query;
    switch (hidden) {
    case HIDDEN_DISTANCE: return REAL(cursor->hit.distance);
    case HIDDEN_SIMILARITY:
        return REAL(metric_similarity(cursor->table->declaration.metric, cursor->hit.measure));
    case HIDDEN_K: return cursor->plan->has_k ? INTEGER(query->k) : NO_VALUE;
    case HIDDEN_RECALL: return query->recall > 0 ? REAL(query->recall) : NO_VALUE;
    default: return values_count(&query->expression) ? values_get(&query->expression, 0) : NO_VALUE;
    }
}

int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    Cursor *cursor = (Cursor *)base;
    int hidden = column - cursor->table->declaration.count;
    Error error;
    error_clear(&error);
    if (sqlite3_vtab_nochange(context)) return SQLITE_OK;
    if (hidden < 0)
        return_declared(cursor, context, column, &error);
    else if (cursor->plan->search)
        value_return(context, hidden_value(cursor, hidden));
    if (cursor->plan->match_kept && declaration_plain_column(&cursor->table->declaration, column) ==
                                        cursor->plan->terms[0].column)
        sqlite3_result_subtype(context, MATCHED);
    return report(cursor, &error);
}
