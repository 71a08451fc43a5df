#include "sqlite/function.h"

typedef struct {
    const Function *function;
    max_align_t state[];
} Registration;

typedef struct {
    bool failed;
    int64_t state[]; /* SQLite aligns its allocations to 8 bytes */
} Group;

static const Function *function_of(sqlite3_context *context) {
    return ((Registration *)sqlite3_user_data(context))->function;
}

static bool invoke(const Function *function, Callback *callback, Call call) {
    Error error;
    error_clear(&error);
    call.error = &error;
    callback(&call);
    if (failed(&error)) host_fail_call(call.context, function->name, &error);
    return !failed(&error);
}

static void on_scalar(sqlite3_context *context, int count, sqlite3_value **arguments) {
    Registration *registration = sqlite3_user_data(context);
    const Function *function = registration->function;
    for (int i = 0; i < count && !function->takes_null; i++)
        if (value_is_null(arguments[i])) return;
    invoke(function, function->scalar, (Call){context, count, arguments, registration->state, 0});
}

static void update_group(Callback *callback, Call call) {
    const Function *function = function_of(call.context);
    Group *group =
        sqlite3_aggregate_context(call.context, (int)(sizeof *group + function->state_size));
    if (!group) {
        sqlite3_result_error_nomem(call.context);
        return;
    }
    call.state = group->state;
    group->failed |= !invoke(function, callback, call);
}

static void on_step(sqlite3_context *context, int count, sqlite3_value **arguments) {
    update_group(function_of(context)->step, (Call){context, count, arguments, NULL, NULL});
}

static void on_inverse(sqlite3_context *context, int count, sqlite3_value **arguments) {
    update_group(function_of(context)->inverse, (Call){context, count, arguments, NULL, NULL});
}

static void on_value(sqlite3_context *context) {
    const Function *function = function_of(context);
    Group *group = sqlite3_aggregate_context(context, 0);
    if (group && !group->failed)
        invoke(function, function->result, (Call){.context = context, .state = group->state});
}

/* SQLite also finalizes the groups of a statement that it abandons; no long job must start. */
static void on_final(sqlite3_context *context) {
    const Function *function = function_of(context);
    if ((function->flags & DIRECT) && host_interrupted(sqlite3_context_db_handle(context)))
        sqlite3_result_error_code(context, SQLITE_INTERRUPT);
    else
        on_value(context);
    Group *group = sqlite3_aggregate_context(context, 0);
    if (group && function->release) function->release(group->state);
}

static void unregister(void *pointer) {
    Registration *registration = pointer;
    const Function *function = registration->function;
    if (function->scalar && function->release) function->release(registration->state);
    free(registration);
}

static int register_one(sqlite3 *db, const Function *function, int count) {
    Registration *registration = calloc(1, sizeof *registration + function->state_size);
    if (!registration) return SQLITE_NOMEM;
    registration->function = function;
    int flags = SQLITE_UTF8 | SQLITE_SUBTYPE | function->flags; /* vector.c reads subtypes */
    if (function->scalar)
        return sqlite3_create_function_v2(db, function->name, count, flags, registration, on_scalar,
                                          NULL, NULL, unregister);
    return sqlite3_create_window_function(db, function->name, count, flags, registration, on_step,
                                          on_final, function->inverse ? on_value : NULL,
                                          function->inverse ? on_inverse : NULL, unregister);
}

int functions_register(sqlite3 *db, const Function *functions) {
    int code = SQLITE_OK;
    for (const Function *function = functions; function->name; function++) {
        int count = function->most == ANY_COUNT ? ANY_COUNT : function->least;
        for (; code == SQLITE_OK && count <= function->most; count++) {
            code = register_one(db, function, count);
            /* From load_extension(), SQLite will not replace a function of the same name, such as
             * sqlite-vec's or an earlier load's. That one stays. */
            if (code == SQLITE_BUSY) code = SQLITE_OK;
        }
    }
    return code;
}
