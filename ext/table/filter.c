#include "table/filter.h"

#include "table/columns.h"

enum {
    SAMPLE = 48,       /* matches after which a scan's pass rate is believed */
    DENSE_SCAN = 128,  /* a scan gives up if more than one row in this many passes */
    DENSE_INDEX = 48,  /* an index reads only matches, and gives up at this share of the table */
    SMALL_TABLE = 512, /* always worth listing */
};

static sqlite3_str *select_passing(const Table *table, const Filter *filter, const char *hint) {
    sqlite3_str *sql = columns_select(table, 0);
    sqlite3_str_appendf(sql, "%s WHERE %s", hint, filter->condition.sql);
    return sql;
}

static bool too_dense(Filter *filter, sqlite3_stmt *rows, size_t table_rows) {
    size_t matches = rowset_count(&filter->rows);
    if (matches % SAMPLE || table_rows <= SMALL_TABLE) return false;
    size_t scanned = (size_t)sqlite3_stmt_status(rows, SQLITE_STMTSTATUS_FULLSCAN_STEP, false);
    filter->passed = SAMPLE;
    filter->checked = scanned ? SAMPLE * (double)(scanned + 1) / (double)matches : 4 * SAMPLE;
    /* Checking the nearest costs as much as scanning a thousand rows for each match found. */
    if (scanned) return matches * DENSE_SCAN > scanned && table_rows / 1024 > scanned / matches;
    return matches * DENSE_INDEX > table_rows;
}

/* A `table_rows` of 0 never gives up. */
static bool list_by_sql(Table *table, Filter *filter, size_t table_rows, Error *error) {
    sqlite3_stmt *rows = sql_borrow_built(table, select_passing(table, filter, ""), error);
    bool complete = condition_bind(&filter->condition, rows, error);
    if (complete) sqlite3_stmt_status(rows, SQLITE_STMTSTATUS_FULLSCAN_STEP, true);
    filter->rows.rowids.size = 0;
    while (complete && host_step(rows, error))
        complete = rowids_add(&filter->rows.rowids, sqlite3_column_int64(rows, 0), error) &&
                   !too_dense(filter, rows, table_rows);
    sql_give_back(table, rows);
    return complete && !failed(error);
}

static bool list(Table *table, Filter *filter, size_t table_rows, Error *error) {
    const Condition *condition = &filter->condition;
    filter->sampled = true;
    filter->rows.rowids.size = 0;
    if ((condition->rowids_only && condition_rowids(condition, &filter->rows.rowids, error)) ||
        list_by_sql(table, filter, table_rows, error))
        filter->listed = rowset_seal(&filter->rows, error);
    return !failed(error);
}

bool filter_try_listing(Table *table, Filter *filter, size_t table_rows, Error *error) {
    return !filter_is_lazy(filter) || filter->sampled || list(table, filter, table_rows, error);
}

bool filter_list(Table *table, Filter *filter, Error *error) {
    return !filter_is_lazy(filter) || list(table, filter, 0, error);
}

double filter_pass_rate(const Filter *filter) {
    return (filter->passed + 0.5) / (filter->checked + 0.5);
}

static bool list_passing(Table *table, const Filter *filter, const Buffer *hits, RowSet *passing,
                         Error *error) {
    ValueList rowids = {0};
    for (size_t i = 0; i < BUFFER_COUNT(Hit, hits); i++)
        values_add(&rowids, INTEGER(BUFFER_ITEMS(Hit, hits)[i].rowid), error);
    int parameter = filter->condition.count + 1;
    sqlite3_str *sql = select_passing(table, filter, " NOT INDEXED");
    sqlite3_str_appendf(sql, " AND rowid IN " VALUES_SQL, parameter);
    sqlite3_stmt *rows = sql_borrow_built(table, sql, error);
    bool ok = condition_bind(&filter->condition, rows, error) &&
              values_bind(rows, parameter, &rowids, error) &&
              sql_integers(rows, &passing->rowids, error) && rowset_seal(passing, error);
    sql_give_back(table, rows);
    values_free(&rowids);
    return ok;
}

bool filter_check(Table *table, Filter *filter, Buffer *hits, Error *error) {
    RowSet passing = {0};
    if (filter->listed || list_passing(table, filter, hits, &passing, error)) {
        Hit *items = BUFFER_ITEMS(Hit, hits);
        size_t count = BUFFER_COUNT(Hit, hits), kept = 0;
        for (size_t i = 0; i < count; i++)
            if (rowset_has(filter->listed ? &filter->rows : &passing, items[i].rowid))
                items[kept++] = items[i];
        hits->size = kept * sizeof(Hit);
        /* Rows near the query say more about the next ones than any earlier evidence does. */
        filter->passed = filter->passed / 16 + (double)kept;
        filter->checked = filter->checked / 16 + (double)count;
    }
    rowset_free(&passing);
    return !failed(error);
}

void filter_free(Filter *filter) {
    condition_free(&filter->condition);
    rowset_free(&filter->rows);
    *filter = (Filter){0};
}
