#include "table/vec0/guard.h"

static bool run_on(Shadows *shadows, const char *format, const char *table, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, format, shadows->owner->schema, table);
    return sql_run_built(shadows, sql, error);
}

/* json_extract fails on anything but a path, and quotes it in its message. */
bool guard_create(Shadows *shadows, const char *table, Error *error) {
    return run_on(shadows,
                  "CREATE VIEW \"%w\".\"%w_rowids\"(rowid, id, chunk_id, chunk_offset) AS "
                  "SELECT e, e, e, e FROM "
                  "(SELECT json_extract('{}', 'only vecsim can read this vec0 table') AS e)",
                  table, error);
}

bool guard_drop(Shadows *shadows, const char *table, Error *error) {
    return run_on(shadows, "DROP VIEW IF EXISTS \"%w\".\"%w_rowids\"", table, error);
}
