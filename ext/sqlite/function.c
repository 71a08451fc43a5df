#include "sqlite/function.h"

typedef struct {
    const Function *function;
    max_align_t state[];
} Registration;

typedef struct {
    bool failed;
    uintptr_t step_frame; /* where on the stack its last step ran */
    int64_t state[];      /* SQLite aligns its allocations to 8 bytes */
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

static Group *update_group(Callback *callback, Call call) {
    const Function *function = function_of(call.context);
    Group *group =
        sqlite3_aggregate_context(call.context, (int)(sizeof *group + function->state_size));
    if (!group) {
        sqlite3_result_error_nomem(call.context);
        return NULL;
    }
    call.state = group->state;
    group->failed |= !invoke(function, callback, call);
    return group;
}

static void on_step(sqlite3_context *context, int count, sqlite3_value **arguments) {
    Call call = {context, count, arguments, NULL, NULL};
    Group *group = update_group(function_of(context)->step, call);
    if (group) group->step_frame = (uintptr_t)__builtin_frame_address(0);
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

/* How far down the stack from its last step this thread's latest group was finalized. */
static _Thread_local uintptr_t latest_depth;

/* SQLite also finalizes the groups of a statement that has failed, and no call of its API tells
 * that from a wish for the result. But OP_AggFinal runs in the same stack frame as OP_AggStep, so
 * it always gets here at the same depth below the step, while the clean-up in sqlite3VdbeHalt gets
 * here by a longer way. An aggregate that is sure to succeed shows what the usual depth is. */
static bool is_abandoned(sqlite3 *db, uintptr_t depth) {
    latest_depth = 0;
    int code = sqlite3_exec(db, "SELECT vec_avg(NULL, NULL)", NULL, NULL, NULL);
    return code == SQLITE_OK && latest_depth && latest_depth != depth;
}

/* A long job does not start if nobody is waiting for its result. */
static void on_final(sqlite3_context *context) {
    const Function *function = function_of(context);
    sqlite3 *db = sqlite3_context_db_handle(context);
    Group *group = sqlite3_aggregate_context(context, 0);
    if (!group) return;
    latest_depth = group->step_frame - (uintptr_t)__builtin_frame_address(0);
    bool long_job = (function->flags & DIRECT) && !group->failed;
    if (long_job && (is_abandoned(db, latest_depth) || host_interrupted(db)))
        sqlite3_result_error_code(context, SQLITE_INTERRUPT);
    else
        on_value(context);
    if (function->release) function->release(group->state);
}

static void unregister(void *pointer) {
    Registration *registration = pointer;
    const Function *function = registration->function;
    if (function->scalar && function->release) function->release(registration->state);
    deallocate(registration);
}

/* Vectors carry subtypes. SQLite wants to know that from 3.45, and ignores the flag before. */
#ifndef SQLITE_RESULT_SUBTYPE
#define SQLITE_RESULT_SUBTYPE 0x001000000
#endif

static int register_one(sqlite3 *db, const Function *function, int count) {
    Registration *registration =
        allocate(1, sizeof *registration + function->state_size, &(Error){0});
    if (!registration) return SQLITE_NOMEM;
    registration->function = function;
    int flags = SQLITE_UTF8 | SQLITE_SUBTYPE | SQLITE_RESULT_SUBTYPE | function->flags;
    if (function->scalar)
        return sqlite3_create_function_v2(db, function->name, count, flags, registration, on_scalar,
                                          NULL, NULL, unregister);
    return sqlite3_create_window_function(db, function->name, count, flags, registration, on_step,
                                          on_final, function->inverse ? on_value : NULL,
                                          function->inverse ? on_inverse : NULL, unregister);
}

static bool is_among(const Function *functions, const char *name, int count) {
    for (const Function *function = functions; function && function->name; function++)
        if (!strcmp(function->name, name) && count >= function->least && count <= function->most)
            return true;
    return false;
}

int functions_register(sqlite3 *db, const Function *functions, const Function *replaced) {
    int code = SQLITE_OK;
    for (const Function *function = functions; function->name; function++) {
        int count = function->most == ANY_COUNT ? ANY_COUNT : function->least;
        for (; code == SQLITE_OK && count <= function->most; count++) {
            if (is_among(replaced, function->name, count)) continue;
            code = register_one(db, function, count);
            /* From load_extension(), SQLite will not replace a function of the same name, such as
             * sqlite-vec's or an earlier load's. That one stays. */
            if (code == SQLITE_BUSY) code = SQLITE_OK;
        }
    }
    return code;
}
