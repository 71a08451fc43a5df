#include "table/cursor.h"

#include "table/query/counter.h"
#include "table/query/cut.h"
#include "table/query/plan_text.h"
#include "table/query/preload.h"
#include "table/query/ties.h"
#include "table/table.h"

enum { MOST_DEMAND = 2048, FIRST_PRELOADED_RANK = 256 };

/* What lasts from one call of xFilter to the next, for as long as the statement runs. */
typedef struct {
    const char *plan_text; /* the idxStr that the plan was read from */
    Plan plan;
    CutHistory cut;
    Search *search;
    uint64_t changes; /* table_changes(), when the search began */
} Loop;

typedef struct Cursor {
    sqlite3_vtab_cursor base;
    Table *table;
    Loop loop;
    bool has_row, version_checked;
    Hit hit; /* a scan uses only its rowid */

    /* A scan steps through the rows of this statement. A search runs it for one row, and only if
     * a column is asked for. */
    sqlite3_stmt *columns;
    enum { COLUMNS_STALE, COLUMNS_READY, COLUMNS_GONE } fetched;

    Condition condition; /* of a scan */
    size_t rank;         /* of a search's next hit */
    Ties ties;

    /* What has been read ahead, while table_changes() was `ahead_changes`. */
    uint64_t ahead_changes;
    Counter counter;
    Preload preload;
    VectorWalk walks[]; /* by vector column */
} Cursor;

static int report(Cursor *cursor, const Error *error) {
    return host_fail_method(&cursor->table->base.zErrMsg, cursor->table->owner.name, error);
}

int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out) {
    Error error;
    error_clear(&error);
    size_t walks = (size_t)((Table *)table)->declaration.vector_count;
    Cursor *cursor = allocate(1, sizeof *cursor + walks * sizeof(VectorWalk), &error);
    if (!cursor) return SQLITE_NOMEM;
    cursor->table = (Table *)table;
    cursor->table->cursors.unused = cursor;
    *out = &cursor->base;
    return SQLITE_OK;
}

static void forget_values(Cursor *cursor) {
    preload_free(&cursor->preload);
    for (int i = 0; i < cursor->table->declaration.vector_count; i++)
        if (cursor->walks[i].begun)
            vectors_end_walk(table_vectors(cursor->table, i), &cursor->walks[i]);
}

static void stop_counting(Cursor *cursor, Error *error) {
    if (!cursor->counter.enabled) return;
    if (counter_stop(&cursor->counter, cursor->columns, error))
        cursor->hit.rowid = sqlite3_column_int64(cursor->columns, 0);
    else
        cursor->fetched = COLUMNS_GONE;
}

/* Drops what was read ahead, if the table has been written since. */
static void notice_changes(Cursor *cursor, Error *error) {
    uint64_t changes = table_changes(cursor->table);
    if (changes == cursor->ahead_changes) return;
    cursor->ahead_changes = changes;
    forget_values(cursor);
    stop_counting(cursor, error);
}

/* SQLite often hides the LIMIT, so the table notes how far a search was read, for the next one. */
static void end_pass(Cursor *cursor) {
    Table *table = cursor->table;
    if (cursor->rank && !cursor->loop.plan.has_k)
        table->cursors.demand = MIN(MAX(cursor->rank, table->cursors.demand / 4), MOST_DEMAND);
    cursor->rank = 0;
    cursor->has_row = false;
    sql_give_back(&table->shadows, cursor->columns);
    cursor->columns = NULL;
    condition_free(&cursor->condition);
    ties_free(&cursor->ties);
    forget_values(cursor);
    cursor->counter = (Counter){0};
    cursor->fetched = COLUMNS_READY;
}

static void loop_free(Loop *loop) {
    plan_free(&loop->plan);
    search_free(loop->search);
}

/* For each outer row of a correlated subquery, SQLite opens a new cursor and at once closes the old
 * one. The new one takes over the old one's loop, as if it were the same cursor. */
int cursor_close(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base, *successor = cursor->table->cursors.unused;
    cursor->table->cursors.unused = NULL;
    end_pass(cursor);
    if (successor && successor != cursor)
        successor->loop = cursor->loop;
    else
        loop_free(&cursor->loop);
    deallocate(cursor);
    return SQLITE_OK;
}

static bool read_plan(Loop *loop, const Table *table, const char *text, int count, Error *error) {
    if (loop->plan_text == text) return true;
    loop_free(loop);
    *loop = (Loop){0};
    if (!plan_read(&loop->plan, text, count, &table->declaration, error)) return false;
    if (loop->plan.has_k) loop->plan.joins = planner_joins(&table->planner, text);
    loop->plan_text = text;
    return true;
}

static bool start_search(Cursor *cursor, sqlite3_value **arguments, Error *error) {
    Table *table = cursor->table;
    Loop *loop = &cursor->loop;
    Index *index = &table->indexes[term_vector(loop->plan.terms, &table->declaration)];
    if (!loop->search) loop->search = search_new(&table->rows, index, error);
    State state;
    Query query = {0};
    Condition condition = {0};
    if (loop->search && table_read_state(table, &state, error) &&
        cut_check(&loop->cut, &loop->plan, &table->declaration, arguments, error) &&
        query_read(&query, &table->rows, index, &loop->plan, arguments, error) &&
        condition_read(&condition, &table->rows, &loop->plan, arguments, error)) {
        /* An ordinary table can change under a statement while the state's stamp does not. */
        if (table->content && loop->changes != table_changes(table)) search_forget(loop->search);
        loop->changes = table_changes(table);
        if (!query.limit_hint) query.limit_hint = table->cursors.demand;
        search_begin(loop->search, &state, query, condition);
        return true;
    }
    query_free(&query);
    condition_free(&condition);
    return false;
}

static bool start_scan(Cursor *cursor, sqlite3_value **arguments, Error *error) {
    Table *table = cursor->table;
    const Plan *plan = &cursor->loop.plan;
    State state;
    if (!cursor->version_checked && !table_read_state(table, &state, error)) return false;
    cursor->version_checked = true;
    if (!condition_read(&cursor->condition, &table->rows, plan, arguments, error)) return false;

    sqlite3_str *sql = rows_select(&table->rows, plan->used);
    if (cursor->condition.sql) sqlite3_str_appendf(sql, " WHERE %s", cursor->condition.sql);
    plan_append_order(sql, plan, &table->declaration);
    cursor->counter.enabled = !plan->used && !plan->count && !table->rows.elsewhere;
    cursor->ahead_changes = table_changes(table);
    cursor->columns = sql_borrow_built(&table->shadows, sql, error);
    return condition_bind(&cursor->condition, cursor->columns, error);
}

int cursor_filter(sqlite3_vtab_cursor *base, int refusal, const char *plan, int count,
                  sqlite3_value **arguments) {
    Cursor *cursor = (Cursor *)base;
    Error error;
    error_clear(&error);
    cursor->table->cursors.unused = NULL;
    end_pass(cursor);
    if (refusal != REFUSAL_NONE)
        error_set(&error, ERROR_INPUT, "%s", refusal_message((Refusal)refusal));
    bool started =
        !failed(&error) && read_plan(&cursor->loop, cursor->table, plan, count, &error) &&
        (cursor->loop.plan.search ? start_search : start_scan)(cursor, arguments, &error);
    return started ? cursor_next(base) : report(cursor, &error);
}

/* A row may have been deleted since it was ranked. */
static bool still_exists(Cursor *cursor, Error *error) {
    return cursor->loop.changes == table_changes(cursor->table) ||
           source_read(cursor->loop.search->index->vectors, cursor->hit.rowid, error);
}

static bool next_in_order(Cursor *cursor, Error *error) {
    Loop *loop = &cursor->loop;
    size_t rank = cursor->rank++;
    return loop->plan.key_count > 1
               ? ties_next(&cursor->ties, loop->search, &loop->plan, &cursor->hit, error)
               : search_hit(loop->search, rank, &cursor->hit, error);
}

static bool next_hit(Cursor *cursor, Error *error) {
    Search *search = cursor->loop.search;
    while (!failed(error) && next_in_order(cursor, error))
        if (still_exists(cursor, error))
            return condition_check_certain(&search->filter.condition, search->rows,
                                           cursor->hit.rowid, error);
    return false;
}

static bool next_row(Cursor *cursor, Error *error) {
    if (cursor->counter.enabled) notice_changes(cursor, error);
    if (cursor->fetched == COLUMNS_GONE ||
        !counter_step(&cursor->counter, &cursor->table->rows, cursor->columns, error))
        return false;
    if (!cursor->counter.behind) cursor->hit.rowid = sqlite3_column_int64(cursor->columns, 0);
    return true;
}

int cursor_next(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    Error error;
    error_clear(&error);
    if (cursor->loop.plan.search) {
        cursor->has_row = next_hit(cursor, &error);
        cursor->fetched = COLUMNS_STALE;
    } else {
        cursor->has_row = next_row(cursor, &error);
    }
    return report(cursor, &error);
}

int cursor_eof(sqlite3_vtab_cursor *cursor) {
    return !((Cursor *)cursor)->has_row;
}

int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    Cursor *cursor = (Cursor *)base;
    Error error;
    error_clear(&error);
    stop_counting(cursor, &error);
    *rowid = cursor->hit.rowid;
    return report(cursor, &error);
}

static void fetch_columns(Cursor *cursor, Error *error) {
    Content *content = cursor->table->content;
    if (!cursor->columns) {
        Rows rows = cursor->table->rows;
        if (content) rows.elsewhere = content->row_from;
        sqlite3_str *sql = rows_select(&rows, cursor->loop.plan.used);
        sqlite3_str_appendall(sql, " WHERE rowid = ?1");
        cursor->columns = sql_borrow_built(&cursor->table->shadows, sql, error);
    }
    sqlite3_stmt *row = cursor->columns;
    sqlite3_reset(row);
    bool found = row &&
                 (content ? content_bind_row(content, row, cursor->hit.rowid, error)
                          : value_bind(row, 1, INTEGER(cursor->hit.rowid), error)) &&
                 host_step(row, error);
    cursor->fetched = found ? COLUMNS_READY : COLUMNS_GONE;
}

/* An ordinary table keeps no subtype, without which its int8 or bits would pass for floats. */
static void return_fetched(const Cursor *cursor, sqlite3_context *context, int column) {
    const Declaration *declaration = &cursor->table->declaration;
    sqlite3_value *value = sqlite3_column_value(cursor->columns, column + 1);
    sqlite3_result_value(context, value);
    if (!declaration->columns[column].is_vector) return;
    const VectorColumn *vector = &declaration->vectors[declaration->columns[column].vector];
    if (!element_is_float(vector->element) &&
        value_holds_integers(value, vector->element, vector->dim))
        sqlite3_result_subtype(context, subtype_of(vector->element));
}

static void return_vector(Cursor *cursor, sqlite3_context *context, int number, Error *error) {
    Table *table = cursor->table;
    VectorSource *source = table->indexes[number].vectors;
    int64_t rowid = cursor->hit.rowid;
    notice_changes(cursor, error);
    const float *vector =
        table->rows.elsewhere
            ? source_read(source, rowid, error)
            : vectors_walk(table_vectors(table, number), &cursor->walks[number], rowid, error);
    if (vector) result_vector_as(context, source->element, vector, source->dim);
}

static bool return_preloaded(Cursor *cursor, sqlite3_context *context, int column, Error *error) {
    if (cursor->rank < FIRST_PRELOADED_RANK ||
        declaration_is_vector(&cursor->table->declaration, column))
        return false;
    notice_changes(cursor, error);
    Value value;
    bool found =
        preload_get(&cursor->preload, &cursor->table->rows, cursor->loop.search->table_rows, column,
                    cursor->hit.rowid, &value, error);
    if (found) value_return(context, value);
    return found;
}

static void return_declared(Cursor *cursor, sqlite3_context *context, int column, Error *error) {
    const Declaration *declaration = &cursor->table->declaration;
    if (column == declaration->rowid_alias) {
        sqlite3_result_int64(context, cursor->hit.rowid);
    } else if (declaration->columns[column].is_vector && !cursor->table->content) {
        return_vector(cursor, context, declaration->columns[column].vector, error);
    } else if (!return_preloaded(cursor, context, column, error)) {
        if (cursor->fetched == COLUMNS_STALE) fetch_columns(cursor, error);
        if (cursor->fetched == COLUMNS_READY) return_fetched(cursor, context, column);
    }
}

static Value hidden_value(const Cursor *cursor, int hidden) {
    const Query *query = &cursor->loop.search->query;
    switch (hidden) {
    case HIDDEN_DISTANCE:
        return REAL(cursor->table->declaration.dialect == DIALECT_VEC0 ? (float)cursor->hit.distance
                                                                       : cursor->hit.distance);
    case HIDDEN_SIMILARITY:
        return REAL(metric_similarity(cursor->loop.search->index->metric, cursor->hit.measure));
    case HIDDEN_K: return cursor->loop.plan.has_k ? INTEGER(query->k) : NO_VALUE;
    case HIDDEN_RECALL: return query->recall > 0 ? REAL(query->recall) : NO_VALUE;
    default: return values_count(&query->expression) ? values_get(&query->expression, 0) : NO_VALUE;
    }
}

static unsigned matched_subtype(const Declaration *declaration, int column) {
    if (!declaration_is_vector(declaration, column)) return SUBTYPE_MATCHED;
    return matched_subtype_of(declaration->vectors[declaration->columns[column].vector].element);
}

int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    Cursor *cursor = (Cursor *)base;
    int hidden = column - cursor->table->declaration.count;
    Error error;
    error_clear(&error);
    if (sqlite3_vtab_nochange(context)) return SQLITE_OK;
    if (hidden < 0)
        return_declared(cursor, context, column, &error);
    else if (cursor->loop.plan.search)
        value_return(context, hidden_value(cursor, hidden));
    if (cursor->loop.plan.match_rechecked &&
        declaration_plain_column(&cursor->table->declaration, column) ==
            cursor->loop.plan.terms[0].column)
        sqlite3_result_subtype(context, matched_subtype(&cursor->table->declaration, column));
    return report(cursor, &error);
}
