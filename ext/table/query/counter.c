#include "table/query/counter.h"

enum { ROWS_BEFORE_COUNTING = 1024 }; /* so that EXISTS or a LIMIT does not pay for a count */

bool counter_step(Counter *counter, Rows *rows, sqlite3_stmt *statement, Error *error) {
    if (counter->enabled && counter->given++ == ROWS_BEFORE_COUNTING)
        sql_integer(sql_query(rows->shadows, error, "SELECT count(*) FROM @rows"), &counter->total,
                    error);
    if (!counter->total) return host_step(statement, error);
    counter->behind++;
    return counter->given <= counter->total;
}

bool counter_stop(Counter *counter, sqlite3_stmt *statement, Error *error) {
    int64_t behind = counter->behind;
    *counter = (Counter){0};
    while (behind > 0 && host_step(statement, error)) behind--;
    return behind == 0;
}
