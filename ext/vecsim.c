/* The entry point: it registers everything, and does nothing else. */
#include "kernel/kernel.h"
#include "sqlite/registry.h"
#include "table/embed.h"
#include "table/module.h"

#include "vecsim.h"

SQLITE_EXTENSION_INIT1

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { OLDEST_SQLITE = 3040001 };

static const Function *const FUNCTIONS[] = {
    SCALAR_FUNCTIONS,
    SUM_FUNCTIONS,
    TRAINING_FUNCTIONS,
    MODEL_FUNCTIONS,
    EMBED_FUNCTIONS,
    SETTING_FUNCTIONS,
    FILE_FUNCTIONS,
};

static const RowSource *const ROW_SOURCES[] = {
    &VEC_WORDS,
    &VEC_TOKENS,
    &VEC_EACH,
    &VEC_IMPORT,
};

/* The library calls SQLite through one table of functions, so it can serve only one copy of SQLite
 * in a process: a second copy's objects would reach the first one's code. */
static int adopt_host(const sqlite3_api_routines *api, char **message) {
    const sqlite3_api_routines *first = NULL;
    if (api->libversion_number() < OLDEST_SQLITE)
        *message = api->mprintf("vecsim needs SQLite 3.40.1 or later, not %s", api->libversion());
    else if (__atomic_compare_exchange_n(&sqlite3_api, &first, api, false, __ATOMIC_ACQ_REL,
                                         __ATOMIC_ACQUIRE) ||
             first == api)
        return SQLITE_OK;
    else
        *message = api->mprintf("vecsim is in use by another copy of SQLite in this process; "
                                "copy the library to a second folder and load that");
    return SQLITE_ERROR;
}

EXPORT int sqlite3_vecsim_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    Error error = {0};
    int code = adopt_host(api, message);
    if (code != SQLITE_OK) return code;
    if (!kernels_choose(&error)) return host_fail_method(message, "vecsim", &error);

    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(FUNCTIONS); i++)
        code = functions_register(db, FUNCTIONS[i]);
    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(ROW_SOURCES); i++)
        code = rows_register(db, ROW_SOURCES[i]);
    if (code == SQLITE_OK) code = module_register(db);
    host_ok(db, code, &error);
    return host_fail_method(message, "vecsim", &error);
}

EXPORT int sqlite3_vecsim_files_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    int code = adopt_host(api, message);
    /* SQLite refuses to define a function again while a statement runs, as load_extension() does.
     */
    if (code == SQLITE_OK && sqlite3_exec(db, "SELECT vecsim_version()", 0, 0, 0) != SQLITE_OK)
        code = sqlite3_vecsim_init(db, message, api);
    return code == SQLITE_OK ? rows_register(db, &VEC_IMPORT_FILE) : code;
}
