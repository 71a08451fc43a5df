#include "sqlite/host.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>

void host_set_error(sqlite3 *db, int code, Error *error) {
    bool current = db && (sqlite3_errcode(db) & 0xFF) == (code & 0xFF);
    fail_with_code(error, current ? sqlite3_extended_errcode(db) : code, "%s",
                   current ? sqlite3_errmsg(db) : sqlite3_errstr(code));
}

/* Debian's SQLite 3.40 reads them with strtod, for which 0.5 is 0 if the locale has a comma. */
int step_json(sqlite3_stmt *statement) {
#ifdef __GLIBC__
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), usual = uselocale(plain);
    int code = sqlite3_step(statement);
    freelocale(uselocale(usual));
    return code;
#else
    return sqlite3_step(statement);
#endif
}

bool host_step_json(sqlite3_stmt *statement, Error *error) {
    if (failed(error)) return false;
    int code = step_json(statement);
    return host_ok(sqlite3_db_handle(statement), code, error) && code == SQLITE_ROW;
}

sqlite3_stmt *host_prepare(sqlite3 *db, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    host_ok(db, sql ? sqlite3_prepare_v2(db, sql, -1, &statement, NULL) : SQLITE_NOMEM, error);
    sqlite3_free(sql);
    return statement;
}

char *host_finish_text(sqlite3_str *string, Error *error) {
    bool whole = host_ok(NULL, sqlite3_str_errcode(string), error);
    char *text = sqlite3_str_finish(string);
    if (whole && text) return text;
    sqlite3_free(text);
    fail_memory(error);
    return NULL;
}

static int result_code(const Error *error) {
    switch (error->kind) {
    case ERROR_NONE: return SQLITE_OK;
    case ERROR_MEMORY: return SQLITE_NOMEM;
    case ERROR_INTERRUPT: return SQLITE_INTERRUPT;
    case ERROR_IO: return SQLITE_IOERR;
    case ERROR_CORRUPT: return SQLITE_CORRUPT_VTAB;
    case ERROR_HOST: return error->host_code;
    default: return SQLITE_ERROR;
    }
}

int host_fail_method(char **message, const char *name, const Error *error) {
    if (!failed(error) || !message) return result_code(error);
    sqlite3_free(*message);
    *message = sqlite3_mprintf("%s%s%s", name ? name : "", name ? ": " : "", error->message);
    return result_code(error);
}

void host_fail_call(sqlite3_context *context, const char *name, const Error *error) {
    char *message = NULL;
    int code = host_fail_method(&message, name, error);
    if (message && code != SQLITE_NOMEM) {
        sqlite3_result_error(context, message, -1);
        sqlite3_result_error_code(context, code);
    } else {
        sqlite3_result_error_nomem(context);
    }
    sqlite3_free(message);
}

const char *value_text(sqlite3_value *value, size_t *length, Error *error) {
    bool null = value_is_null(value);
    const char *text = null ? "" : (const char *)sqlite3_value_text(value);
    *length = text ? (size_t)sqlite3_value_bytes(value) : 0;
    if (!text) fail_memory(error);
    return text;
}

const void *value_bytes(sqlite3_value *value, size_t *size, Error *error) {
    if (!value_is_blob(value)) return value_text(value, size, error);
    *size = (size_t)sqlite3_value_bytes(value);
    const void *bytes = *size ? sqlite3_value_blob(value) : "";
    if (!bytes) fail_memory(error);
    return bytes;
}

bool value_number(sqlite3_value *value, const char *role, double *number, Error *error) {
    int type = sqlite3_value_numeric_type(value);
    *number = sqlite3_value_double(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return fail(error, ERROR_INPUT, "%s must be a number", role);
    return isfinite(*number) || fail(error, ERROR_INPUT, "%s must not be NaN or infinity", role);
}

bool value_integer(sqlite3_value *value, const char *role, int64_t *integer, Error *error) {
    double number;
    if (!value_number(value, role, &number, error)) return false;
    *integer = sqlite3_value_int64(value);
    return number == floor(number) || fail(error, ERROR_INPUT, "%s must be a whole number", role);
}

void result_take_text(sqlite3_context *context, Buffer *text) {
    if (text->bytes)
        sqlite3_result_text64(context, (char *)text->bytes, text->size, deallocate, SQLITE_UTF8);
    else
        sqlite3_result_text(context, "", 0, SQLITE_STATIC);
    *text = (Buffer){0};
}

void result_take_blob(sqlite3_context *context, Buffer *blob) {
    if (blob->bytes)
        sqlite3_result_blob64(context, blob->bytes, blob->size, deallocate);
    else
        sqlite3_result_zeroblob(context, 0);
    *blob = (Buffer){0};
}

static int interrupt_on_row(void *db, int count, char **values, char **names) {
    (void)count, (void)values, (void)names;
    sqlite3_interrupt(db);
    return 1;
}

/* SQLite 3.40 shows an interrupt only by failing a statement, and calls the application's progress
 * handler only from one that runs long enough. This one counts to `turns`, at about twenty steps a
 * turn, and then gives a row if the application's vecsim_cancelled() is true. */
static bool run_probe(sqlite3 *db, int turns) {
    char probe[256];
    sqlite3_snprintf(sizeof probe, probe,
                     "WITH n(i) AS (SELECT %d UNION ALL SELECT i - 1 FROM n WHERE i > 0) "
                     "SELECT 1 FROM n WHERE CASE i WHEN 0 THEN vecsim_cancelled() END",
                     turns);
    int code = sqlite3_exec(db, probe, interrupt_on_row, db, NULL);
    return code == SQLITE_INTERRUPT || code == SQLITE_ABORT;
}

enum { FEWEST_TURNS = 100, MOST_DOUBLINGS = 12 };

bool host_interrupted(sqlite3 *db) {
    return run_probe(db, FEWEST_TURNS);
}

/* SQLite does not tell how many steps a progress handler waits for. So every second probe is twice
 * as long, every fourth four times, and so on: each handler gets its turn, for little work. */
static bool poll_host(void *db) {
    static _Thread_local unsigned polls;
    return run_probe(db, FEWEST_TURNS << __builtin_ctz(++polls | 1U << MOST_DOUBLINGS));
}

Progress host_progress(sqlite3 *db, const char *label, ProgressMode mode) {
    if (mode == PROGRESS_AUTO) mode = progress_default_mode();
    return (Progress){.mode = mode, .label = label, .interrupted = poll_host, .host = db};
}
