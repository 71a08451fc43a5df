/* Scalar, aggregate and window functions, declared in tables. This layer checks the number of
 * arguments, keeps each function's state and puts its name before its errors. */
#pragma once

#include "sqlite/host.h"

enum {
    PURE = SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, /* fit for views, triggers and indexes */
    DIRECT = SQLITE_DIRECTONLY,                     /* long jobs, settings and file access */
    ANY_COUNT = -1,
};

typedef struct {
    sqlite3_context *context;
    int count;
    sqlite3_value **arguments;
    void *state; /* starts zeroed: a scalar's lasts with the connection, an aggregate's a group */
    Error *error;
} Call;

static inline sqlite3 *call_db(const Call *call) {
    return sqlite3_context_db_handle(call->context);
}

/* Sets a result on call->context, or leaves it NULL, or fails. */
typedef bool Callback(const Call *call);

typedef struct {
    const char *name;
    int least, most; /* arguments; `most` may be ANY_COUNT */
    int flags;
    Callback *scalar;
    bool takes_null; /* otherwise a NULL argument makes a scalar NULL, without calling it */

    Callback *step;
    Callback *result;  /* not called without a row, nor for a DIRECT one whose statement failed */
    Callback *inverse; /* makes it a window function, whose `result` is called many times */

    size_t state_size;
    void (*release)(void *state);
} Function;

/* Registers an array that ends with an empty entry. It leaves out each name and number of arguments
 * that is in the array `replaced`, which may be NULL. */
int functions_register(sqlite3 *db, const Function *functions, const Function *replaced);
