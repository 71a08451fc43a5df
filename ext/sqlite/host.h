/* SQLite's API, and how errors, results and interrupts cross between it and the rest of vecsim. */
#pragma once

#include "base/memory.h"
#include "base/progress.h"

#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3

/* Like `fail`, for an error that has one of SQLite's result codes. */
#define fail_with_code(error, code, ...)                                                           \
    ((error)->host_code = failed(error) ? (error)->host_code : (code),                             \
     fail(error, ERROR_HOST, __VA_ARGS__))

/* Whether SQLite refused a statement or its input, and did not merely fail to carry it out. */
static inline bool host_refused(const Error *error) {
    return error->kind == ERROR_HOST && error->host_code == SQLITE_ERROR;
}

/* Records the failure `code` of a call on `db`, if it is known, with SQLite's own message. */
void host_set_error(sqlite3 *db, int code, Error *error);

/* Whether `code` is a success; if not, records it. */
static inline bool host_ok(sqlite3 *db, int code, Error *error) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return true;
    host_set_error(db, code, error);
    return false;
}

/* Steps a statement: true for a row; false at the end, or once there is an error. */
static inline bool host_step(sqlite3_stmt *statement, Error *error) {
    if (failed(error)) return false;
    int code = sqlite3_step(statement);
    return host_ok(sqlite3_db_handle(statement), code, error) && code == SQLITE_ROW;
}

/* sqlite3_step and host_step, for a statement that reads numbers from JSON. */
int step_json(sqlite3_stmt *statement);
bool host_step_json(sqlite3_stmt *statement, Error *error);

/* Prepares SQL made by sqlite3_mprintf from the format. */
sqlite3_stmt *host_prepare(sqlite3 *db, Error *error, const char *format, ...);

/* Ends a string, and returns its text for sqlite3_free. It must not be empty. */
char *host_finish_text(sqlite3_str *string, Error *error);

/* Hands an error to SQLite, with any `name` before its message. The second returns the result code,
 * which is SQLITE_OK if nothing failed. */
void host_fail_call(sqlite3_context *context, const char *name, const Error *error);
int host_fail_method(char **message, const char *name, const Error *error);

/* A value as UTF-8 text or as bytes. Only running out of memory gives NULL. */
const char *value_text(sqlite3_value *value, size_t *length, Error *error);
const void *value_bytes(sqlite3_value *value, size_t *size, Error *error);

/* A finite number, which may be typed as text. The error calls it `role`. */
bool value_number(sqlite3_value *value, const char *role, double *number, Error *error);
bool value_integer(sqlite3_value *value, const char *role, int64_t *integer, Error *error);

static inline bool value_is_null(sqlite3_value *value) {
    return sqlite3_value_type(value) == SQLITE_NULL;
}

static inline bool value_is_blob(sqlite3_value *value) {
    return sqlite3_value_type(value) == SQLITE_BLOB;
}

/* Makes a buffer the result, without a copy, and leaves it empty. */
void result_take_text(sqlite3_context *context, Buffer *text);
void result_take_blob(sqlite3_context *context, Buffer *blob);

/* The bytes that a value may have. */
static inline size_t host_size_limit(sqlite3 *db) {
    return (size_t)sqlite3_limit(db, SQLITE_LIMIT_LENGTH, -1);
}

bool host_interrupted(sqlite3 *db);

/* A Progress that stops when `db` is interrupted. PROGRESS_AUTO follows the `progress` setting, and
 * is for jobs that the user asked for by name. */
Progress host_progress(sqlite3 *db, const char *label, ProgressMode mode);
