/* The entry points: they register everything, and do nothing else. */
#include "kernel/kernel.h"
#include "sqlite/allocator.h"
#include "sqlite/instances.h"
#include "sqlite/registry.h"
#include "table/embed.h"
#include "table/knn.h"
#include "table/module.h"
#include "table/vec0/module.h"

#include "vecsim.h"

SQLITE_EXTENSION_INIT1

#if defined(_WIN32) && defined(SQLITE_CORE)
#define EXPORT
#elif defined(_WIN32)
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

enum { OLDEST_SQLITE = 3040001 };

static const Function *const FUNCTIONS[] = {
    SCALAR_FUNCTIONS,  HAMMING_FUNCTIONS,  SUM_FUNCTIONS,       MAP_FUNCTIONS,
    PLOT_FUNCTIONS,    TRAINING_FUNCTIONS, MODEL_FUNCTIONS,     EMBED_FUNCTIONS,
    SETTING_FUNCTIONS, FILE_FUNCTIONS,     TRANSFORM_FUNCTIONS,
};

static const RowSource *const ROW_SOURCES[] = {
    &VEC_WORDS, &VEC_TOKENS, &VEC_EACH, &VEC_POINTS, &VEC_IMPORT, &VEC_KNN,
};

static bool check_version(Error *error) {
    return sqlite3_libversion_number() >= OLDEST_SQLITE ||
           fail(error, ERROR_INPUT, "SQLite 3.40.1 or later is needed, not %s",
                sqlite3_libversion());
}

/* Its vec_each replaces ours. */
static int register_dialect(sqlite3 *db) {
    int code = functions_register(db, VEC0_FUNCTIONS, NULL);
    if (code == SQLITE_OK) code = functions_register(db, VEC0_HAMMING_FUNCTIONS, NULL);
    if (code == SQLITE_OK) code = rows_register(db, &VEC0_EACH);
    return code == SQLITE_OK ? vec0_register(db) : code;
}

static int register_all(sqlite3 *db, bool with_dialect, char **message) {
    Error error = {0};
    if (!check_version(&error) || !kernels_choose(&error))
        return host_fail_method(message, "vecsim", &error);

    blocks_use_host(&SQLITE_ALLOCATOR);
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(FUNCTIONS); i++)
        code = functions_register(db, FUNCTIONS[i], with_dialect ? VEC0_FUNCTIONS : NULL);
    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(ROW_SOURCES); i++)
        code = rows_register(db, ROW_SOURCES[i]);
    if (code == SQLITE_OK) code = module_register(db);
    if (code == SQLITE_OK && with_dialect) code = register_dialect(db);
    host_ok(db, code, &error);
    return host_fail_method(message, "vecsim", &error);
}

EXPORT int sqlite3_vecsim_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    if (!instance_adopt(api)) return instance_enter(__func__, db, message, api);
    return register_all(db, false, message);
}

EXPORT int sqlite3_vec_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    if (!instance_adopt(api)) return instance_enter(__func__, db, message, api);
    return register_all(db, true, message);
}

EXPORT int sqlite3_vecsim_files_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    if (!instance_adopt(api)) return instance_enter(__func__, db, message, api);
    int code = sqlite3_vecsim_init(db, message, api);
    return code == SQLITE_OK ? rows_register(db, &VEC_IMPORT_FILE) : code;
}
