#include "table/filter.h"

#include "table/columns.h"
#include "table/shortlist.h"

enum {
    SAMPLE = 48,        /* matches after which a scan's pass rate is believed */
    CHECKS_COST = 2048, /* in rows scanned, of checking the nearest when one row in one passes */
    DENSE_INDEX = 48,   /* an index reads only matches, and gives up at this share of the table */
    SMALL_TABLE = 512,  /* always worth listing */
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
    if (scanned) return scanned / matches * CHECKS_COST < table_rows;
    return matches * DENSE_INDEX > table_rows;
}

/* Without a snapshot, it never gives up. */
static bool list_by_scan(Table *table, Filter *filter, Snapshot *snapshot, Error *error) {
    sqlite3_stmt *rows = sql_borrow_built(table, select_passing(table, filter, ""), error);
    bool complete = condition_bind(&filter->condition, rows, error);
    filter->rows.rowids.size = 0;
    while (complete && host_step(rows, error))
        complete = rowids_add(&filter->rows.rowids, sqlite3_column_int64(rows, 0), error) &&
                   !(snapshot && too_dense(filter, rows, snapshot->rows));
    /* Reading the count clears it for the next use. */
    int scanned = rows ? sqlite3_stmt_status(rows, SQLITE_STMTSTATUS_FULLSCAN_STEP, true) : 0;
    if (snapshot && scanned > SMALL_TABLE) snapshot->column_scans++;
    sql_give_back(table, rows);
    return complete && !failed(error);
}

/* Replaces the rowids with those of them that pass. */
static bool keep_passing(Table *table, const Filter *filter, Buffer *rowids, Error *error) {
    ValueList values = {0};
    for (size_t i = 0; i < BUFFER_COUNT(int64_t, rowids); i++)
        values_add(&values, INTEGER(BUFFER_ITEMS(int64_t, rowids)[i]), error);
    rowids->size = 0;
    int parameter = filter->condition.count + 1;
    sqlite3_str *sql = select_passing(table, filter, " NOT INDEXED");
    sqlite3_str_appendf(sql, " AND rowid IN " VALUES_SQL, parameter);
    sqlite3_stmt *rows = sql_borrow_built(table, sql, error);
    bool ok = condition_bind(&filter->condition, rows, error) &&
              values_bind(rows, parameter, &values, error) && sql_integers(rows, rowids, error);
    sql_give_back(table, rows);
    values_free(&values);
    return ok;
}

static bool list(Table *table, Filter *filter, Snapshot *snapshot, Error *error) {
    const Condition *condition = &filter->condition;
    Buffer *rowids = &filter->rows.rowids;
    filter->sampled = true;
    rowids->size = 0;
    bool complete = condition->rowids_only && condition_rowids(condition, rowids, error);
    if (!complete && snapshot && shortlist_rows(table, snapshot, condition, rowids, error))
        complete = keep_passing(table, filter, rowids, error);
    if (complete || list_by_scan(table, filter, snapshot, error))
        filter->listed = rowset_seal(&filter->rows, error);
    return !failed(error);
}

bool filter_try_listing(Table *table, Filter *filter, Snapshot *snapshot, Error *error) {
    return !filter_is_lazy(filter) || filter->sampled || list(table, filter, snapshot, error);
}

bool filter_list(Table *table, Filter *filter, Error *error) {
    return !filter_is_lazy(filter) || list(table, filter, NULL, error);
}

double filter_pass_rate(const Filter *filter) {
    return (filter->passed + 0.5) / (filter->checked + 0.5);
}

static bool list_passing(Table *table, const Filter *filter, const Buffer *hits, RowSet *passing,
                         Error *error) {
    for (size_t i = 0; i < BUFFER_COUNT(Hit, hits); i++)
        rowids_add(&passing->rowids, BUFFER_ITEMS(Hit, hits)[i].rowid, error);
    return keep_passing(table, filter, &passing->rowids, error) && rowset_seal(passing, error);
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
