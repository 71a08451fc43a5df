/* What vecsim says about itself, and its settings, which hold for the whole process. */
#include "base/parallel.h"
#include "codes/cache.h"
#include "kernel/kernel.h"
#include "sqlite/registry.h"
#include "vecsim.h"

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

typedef struct {
    const char *name;
    int least, most;
    int (*get)(void);
    void (*set)(int value);
} Setting;

static const Setting NUMBERS[] = {
    {"threads", 1, MAX_THREADS, parallel_threads, parallel_set_threads},
    {"cache_mb", 0, INT32_MAX, cache_limit_mb, cache_set_limit_mb},
};

static bool change_number(const Setting *setting, sqlite3_value *value, Error *error) {
    int64_t number;
    if (!value_integer(value, setting->name, &number, error)) return false;
    if (number < setting->least || number > setting->most)
        return fail(error, ERROR_INPUT, "%s must be from %d to %d", setting->name, setting->least,
                    setting->most);
    setting->set((int)number);
    return true;
}

static bool configure_number(const Call *call, const Setting *setting) {
    if (call->count > 1 && !change_number(setting, call->arguments[1], call->error)) return false;
    sqlite3_result_int(call->context, setting->get());
    return true;
}

/* A mode is shown by its first name. The others are those of the jobs' own `progress` option. */
static const char *const MODE_NAMES[][3] = {
    [PROGRESS_AUTO] = {"auto"},
    [PROGRESS_OFF] = {"off", "false", "0"},
    [PROGRESS_ON] = {"on", "true", "1"},
};

static bool change_progress(sqlite3_value *value, Error *error) {
    size_t length;
    const char *name = value_text(value, &length, error);
    for (size_t mode = 0; name && mode < COUNT_OF(MODE_NAMES); mode++) {
        for (size_t i = 0; i < COUNT_OF(*MODE_NAMES) && MODE_NAMES[mode][i]; i++) {
            if (sqlite3_stricmp(name, MODE_NAMES[mode][i]) != 0) continue;
            progress_set_default_mode((ProgressMode)mode);
            return true;
        }
    }
    return fail(error, ERROR_INPUT, "progress must be 'auto', 'on' or 'off'");
}

static bool configure_progress(const Call *call) {
    if (call->count > 1 && !change_progress(call->arguments[1], call->error)) return false;
    sqlite3_result_text(call->context, MODE_NAMES[progress_default_mode()][0], -1, SQLITE_STATIC);
    return true;
}

/* vecsim_config(name [, value]) */
static bool vecsim_config(const Call *call) {
    size_t length;
    const char *name = value_text(call->arguments[0], &length, call->error);
    if (!name) return false;
    if (sqlite3_stricmp(name, "progress") == 0) return configure_progress(call);
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        if (sqlite3_stricmp(name, NUMBERS[i].name) == 0) return configure_number(call, &NUMBERS[i]);
    return fail(call->error, ERROR_INPUT,
                "no setting \"%.40s\"; the settings are threads, cache_mb and progress", name);
}

const Function SETTING_FUNCTIONS[] = {
    {"vecsim_version", 0, 0, PURE, .scalar = vecsim_version},
    {"vecsim_info", 0, 0, SQLITE_INNOCUOUS, .scalar = vecsim_info},
    {"vecsim_cancelled", 0, 0, DIRECT, .scalar = vecsim_cancelled},
    {"vecsim_config", 1, 2, DIRECT, .scalar = vecsim_config, .takes_null = true},
    {0},
};
