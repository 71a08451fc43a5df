#include "table/query/preload.h"

#include "base/blocks.h"
#include "codes/rowset.h"

enum {
    LOOK_UP_COST = 16, /* looking one row up costs as much as scanning so many */
    MOST_BYTES = 64 << 20,
};

static PreloadedColumn *find_column(Preload *preload, int column, Error *error) {
    for (size_t i = 0; i < preload->columns.count; i++)
        if (preload->columns.items[i].column == column) return &preload->columns.items[i];
    if (!array_push(&preload->columns, (PreloadedColumn){.column = column}, error)) return NULL;
    return &preload->columns.items[preload->columns.count - 1];
}

/* It stops at the limit of memory. The rows that it has by then are still of use. */
static void load(Preload *preload, PreloadedColumn *loaded, Rows *rows, Error *error) {
    size_t limit = MIN(MOST_BYTES, blocks_soft_limit() / 16);
    sqlite3_str *sql = rows_select_one(rows, loaded->column);
    sqlite3_str_appendall(sql, " ORDER BY rowid");
    sqlite3_stmt *statement = sql_borrow_built(rows->shadows, sql, error);
    Value value;
    while (host_step(statement, error) &&
           value_borrow(sqlite3_column_value(statement, 1), &value, error) &&
           (preload->bytes += sizeof(int64_t) + sizeof value + value.size) <= limit &&
           values_add(&loaded->values, value, error))
        array_push(&loaded->rowids, sqlite3_column_int64(statement, 0), error);
    sql_give_back(rows->shadows, statement);
    loaded->tried = true;
}

/* Rowids are usually consecutive. It gives their count if this is not among them. */
static size_t position_of(const Rowids *rowids, int64_t rowid) {
    if (rowids->count == 0) return 0;
    uint64_t guess = (uint64_t)rowid - (uint64_t)rowids->items[0];
    if (guess < rowids->count && rowids->items[guess] == rowid) return (size_t)guess;
    size_t at = count_below(rowids->items, rowids->count, sizeof rowid, rowid);
    return at < rowids->count && rowids->items[at] == rowid ? at : rowids->count;
}

bool preload_get(Preload *preload, Rows *rows, size_t table_rows, int column, int64_t rowid,
                 Value *value, Error *error) {
    PreloadedColumn *loaded = find_column(preload, column, error);
    if (!loaded) return false;
    if (!loaded->tried && ++loaded->requests * LOOK_UP_COST > table_rows)
        load(preload, loaded, rows, error);
    size_t at = position_of(&loaded->rowids, rowid);
    if (at == loaded->rowids.count || failed(error)) return false;
    *value = values_get(&loaded->values, at);
    return true;
}

void preload_free(Preload *preload) {
    for (size_t i = 0; i < preload->columns.count; i++) {
        array_free(&preload->columns.items[i].rowids);
        values_free(&preload->columns.items[i].values);
    }
    array_free(&preload->columns);
    preload->bytes = 0;
}
