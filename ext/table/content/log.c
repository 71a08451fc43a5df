#include "table/content/log.h"

bool log_reset(Shadows *shadows, int64_t epoch, Error *error) {
    return sql_run(shadows,
                   "CREATE TABLE IF NOT EXISTS #log(row INTEGER, change INTEGER, stamp INTEGER);"
                   "DELETE FROM #log",
                   error) &&
           sql_execute(shadows, error, "INSERT INTO #log(rowid, change, stamp) VALUES (?, 0, ?)",
                       INTEGER(LOG_HEADER_ROWID), INTEGER(epoch));
}

static bool read_mark(sqlite3_stmt *row, LogMark *mark, Error *error) {
    bool found = host_step(row, error);
    if (found) *mark = (LogMark){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    sqlite3_reset(row);
    return found;
}

/* Without its header, the log may have lost entries too. */
bool log_read_backlog(Shadows *shadows, int64_t epoch, bool rowids_are_keys, Backlog *backlog,
                      Error *error) {
    *backlog = (Backlog){.kind = BACKLOG_UNKNOWN};
    if (!read_mark(sql_query(shadows, error, "SELECT rowid, stamp FROM #log ORDER BY rowid"),
                   &backlog->first, error) ||
        !read_mark(sql_query(shadows, error, "SELECT rowid, stamp FROM #log ORDER BY rowid DESC"),
                   &backlog->last, error))
        return !failed(error);
    bool renumbered = backlog->first.number != LOG_HEADER_ROWID && !rowids_are_keys;
    backlog->kind = backlog->first.stamp == epoch && !renumbered ? BACKLOG_LOGGED : BACKLOG_ALL;
    return true;
}

static bool was_restored_since(Shadows *shadows, LogMark mark, Error *error) {
    int64_t one;
    return mark.number < LOG_HEADER_ROWID &&
           sql_integer(sql_query(shadows, error, "SELECT 1 FROM #log WHERE rowid = ? + 1",
                                 INTEGER(mark.number)),
                       &one, error);
}

bool log_changed_since(Shadows *shadows, LogMark mark, bool rowids_are_keys, Rowids *rowids,
                       Error *error) {
    if (!rowids_are_keys && was_restored_since(shadows, mark, error)) return false;
    sqlite3_stmt *entries =
        sql_query(shadows, error, "SELECT row, stamp FROM #log WHERE rowid >= ? ORDER BY rowid",
                  INTEGER(mark.number));
    if (host_step(entries, error) && sqlite3_column_int64(entries, 1) == mark.stamp)
        return sql_integers(entries, rowids, error);
    sqlite3_reset(entries);
    return false;
}

bool log_net_growth(Shadows *shadows, int64_t *rows, Error *error) {
    return sql_integer(sql_query(shadows, error, "SELECT total(change) FROM #log"), rows, error);
}
