#include "table/query/filter.h"

#include "table/query/shortlist.h"

enum {
    SAMPLE = 48, /* the pass rate of a scan is believed after this many matches */
    CHECKS_COST =
        2048, /* checking the nearest rows, if all pass, costs as much as scanning so many */
    DENSE_INDEX =
        48, /* listing through an index is given up once one row in this many has matched */
    SMALL_TABLE = 512, /* a table of up to this many rows is always listed */
};

static sqlite3_str *select_passing(const Rows *rows, const Filter *filter, const char *hint) {
    sqlite3_str *sql = rows_select(rows, 0);
    sqlite3_str_appendf(sql, "%s WHERE %s", hint, filter->condition.sql);
    return sql;
}

/* A range of rowids needs no list, once it has proved to hold more than a few rows. */
static bool too_dense(Filter *filter, sqlite3_stmt *statement, size_t table_rows) {
    size_t matches = filter->listing.rowids.count;
    if (matches % SAMPLE || table_rows <= SMALL_TABLE) return false;
    RowSet *listing = &filter->listing;
    listing->is_range = filter->listed =
        condition_rowid_range(&filter->condition, &listing->least, &listing->greatest);
    if (filter->listed) return true;
    size_t scanned = (size_t)sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_FULLSCAN_STEP, false);
    filter->passed = SAMPLE;
    filter->checked = scanned ? SAMPLE * (double)(scanned + 1) / (double)matches : 4 * SAMPLE;
    if (scanned) return scanned / matches * CHECKS_COST < table_rows;
    return matches * DENSE_INDEX > table_rows;
}

/* Lists the passing rows by running the condition's SQL. False on failure, or if it gives up
 * because too many pass. Without a snapshot, it never gives up. */
static bool list_by_scan(Rows *rows, Filter *filter, Snapshot *snapshot, Error *error) {
    sqlite3_stmt *statement =
        sql_borrow_built(rows->shadows, select_passing(rows, filter, ""), error);
    bool complete = condition_bind(&filter->condition, statement, error);
    filter->listing.rowids.count = 0;
    while (complete && host_step(statement, error))
        complete = array_push(&filter->listing.rowids, sqlite3_column_int64(statement, 0), error) &&
                   !(snapshot && too_dense(filter, statement, snapshot->rows));
    /* Reading the count clears it for the next use. */
    int scanned =
        statement ? sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_FULLSCAN_STEP, true) : 0;
    if (snapshot && scanned > SMALL_TABLE) snapshot->column_scans++;
    sql_give_back(rows->shadows, statement);
    return complete && !failed(error);
}

/* Replaces the rowids with those of them that pass. */
static bool keep_passing(Rows *rows, const Filter *filter, Rowids *rowids, Error *error) {
    ValueList values = {0};
    for (size_t i = 0; i < rowids->count; i++)
        values_add(&values, INTEGER(rowids->items[i]), error);
    rowids->count = 0;
    int parameter = filter->condition.count + 1;
    sqlite3_str *sql = select_passing(rows, filter, rows_by_rowid(rows));
    sqlite3_str_appendf(sql, " AND rowid IN " VALUES_SQL, parameter);
    sqlite3_stmt *statement = sql_borrow_built(rows->shadows, sql, error);
    bool ok = condition_bind(&filter->condition, statement, error) &&
              values_bind(statement, parameter, &values, error) &&
              sql_integers(statement, rowids, error);
    sql_give_back(rows->shadows, statement);
    values_free(&values);
    return ok;
}

static bool list(Rows *rows, Filter *filter, Snapshot *snapshot, Error *error) {
    const Condition *condition = &filter->condition;
    Rowids *rowids = &filter->listing.rowids;
    filter->sampled = true;
    rowids->count = 0;
    bool complete = condition->rowids_only && condition_rowids(condition, rowids, error);
    if (!complete && snapshot && shortlist_rows(rows, snapshot, condition, rowids, error))
        complete = keep_passing(rows, filter, rowids, error);
    if (complete || list_by_scan(rows, filter, snapshot, error))
        filter->listed = rowset_seal(&filter->listing, error);
    return !failed(error);
}

bool filter_try_listing(Rows *rows, Filter *filter, Snapshot *snapshot, Error *error) {
    return !filter_is_lazy(filter) || filter->sampled || list(rows, filter, snapshot, error);
}

bool filter_list(Rows *rows, Filter *filter, Error *error) {
    return !filter_is_lazy(filter) || list(rows, filter, NULL, error);
}

double filter_pass_rate(const Filter *filter) {
    return (filter->passed + 0.5) / (filter->checked + 0.5);
}

double filter_share(const Filter *filter, size_t table_rows) {
    if (!filter->listed || filter->listing.is_range) return filter_pass_rate(filter);
    return (double)filter->listing.rowids.count / (double)table_rows;
}

static bool list_passing(Rows *rows, const Filter *filter, const Hits *hits, RowSet *passing,
                         Error *error) {
    for (size_t i = 0; i < hits->count; i++)
        array_push(&passing->rowids, hits->items[i].rowid, error);
    return keep_passing(rows, filter, &passing->rowids, error) && rowset_seal(passing, error);
}

bool filter_check(Rows *rows, Filter *filter, Hits *hits, Error *error) {
    RowSet passing = {0};
    if (filter->listed || list_passing(rows, filter, hits, &passing, error)) {
        Hit *items = hits->items;
        size_t count = hits->count, kept = 0;
        for (size_t i = 0; i < count; i++)
            if (rowset_has(filter->listed ? &filter->listing : &passing, items[i].rowid))
                items[kept++] = items[i];
        hits->count = kept;
        /* Rows near the query say more about the next ones than any earlier evidence does. */
        filter->passed = filter->passed / 16 + (double)kept;
        filter->checked = filter->checked / 16 + (double)count;
    }
    rowset_free(&passing);
    return !failed(error);
}

void filter_free(Filter *filter) {
    condition_free(&filter->condition);
    rowset_free(&filter->listing);
    *filter = (Filter){0};
}
