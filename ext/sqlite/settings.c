/* What vecsim says about itself, and its settings, which hold for the whole process. */
#include "base/parallel.h"
#include "kernel/kernel.h"
#include "search/cache.h"
#include "sqlite/registry.h"
#include "vecsim.h"

typedef struct {
    const char *name;
    int least, most;
    int (*get)(void);
    void (*set)(int value);
} Setting;

static const Setting SETTINGS[] = {
    {"threads", 1, MAX_THREADS, parallel_threads, parallel_set_threads},
    {"cache_mb", 0, INT32_MAX, cache_limit_mb, cache_set_limit_mb},
};

/* vecsim_version() */
static bool vecsim_version(const Call *call) {
    sqlite3_result_text(call->context, VECSIM_VERSION, -1, SQLITE_STATIC);
    return true;
}

/* vecsim_info() */
static bool vecsim_info(const Call *call) {
    char *json = sqlite3_mprintf("{\"version\":\"%s\",\"kernel\":\"%s\",\"threads\":%d,"
                                 "\"cache_mb\":%d,\"cache_bytes\":%llu}",
                                 VECSIM_VERSION, kernels.name, parallel_threads(), cache_limit_mb(),
                                 (sqlite3_uint64)cache_bytes());
    if (!json) return fail_memory(call->error);
    sqlite3_result_text(call->context, json, -1, sqlite3_free);
    return true;
}

/* vecsim_cancelled(), which long jobs poll and an application may redefine */
static bool vecsim_cancelled(const Call *call) {
    sqlite3_result_int(call->context, false);
    return true;
}

static bool change(const Setting *setting, sqlite3_value *value, Error *error) {
    int64_t number;
    if (!value_integer(value, setting->name, &number, error)) return false;
    if (number < setting->least || number > setting->most)
        return fail(error, ERROR_INPUT, "%s must be from %d to %d", setting->name, setting->least,
                    setting->most);
    setting->set((int)number);
    return true;
}

/* vecsim_config(name [, value]) */
static bool vecsim_config(const Call *call) {
    size_t length;
    const char *name = value_text(call->arguments[0], &length, call->error);
    for (size_t i = 0; name && i < COUNT_OF(SETTINGS); i++) {
        if (sqlite3_stricmp(name, SETTINGS[i].name) != 0) continue;
        if (call->count > 1 && !change(&SETTINGS[i], call->arguments[1], call->error)) return false;
        sqlite3_result_int(call->context, SETTINGS[i].get());
        return true;
    }
    return name && fail(call->error, ERROR_INPUT,
                        "no setting \"%.40s\"; the settings are threads and cache_mb", name);
}

const Function SETTING_FUNCTIONS[] = {
    {"vecsim_version", 0, 0, PURE, .scalar = vecsim_version},
    {"vecsim_info", 0, 0, SQLITE_INNOCUOUS, .scalar = vecsim_info},
    {"vecsim_cancelled", 0, 0, DIRECT, .scalar = vecsim_cancelled},
    {"vecsim_config", 1, 2, DIRECT, .scalar = vecsim_config, .takes_null = true},
    {0},
};
