/* A function's options, given as a JSON object and read into a struct by a table:
 *
 *     static const Option OPTIONS[] = {
 *         {"dim", OPTION_INT, offsetof(Settings, dim), .least = 1, .most = MAX_DIM},
 *         {"method", OPTION_CHOICE, offsetof(Settings, method), .choices = METHODS},
 *         JOB_OPTIONS(offsetof(Settings, job)),
 *         {0},
 *     }; */
#pragma once

#include "base/parallel.h"
#include "sqlite/host.h"

typedef enum {
    OPTION_INT,      /* int, from `least` to `most` */
    OPTION_AUTO_INT, /* the same, or AUTOMATIC for "auto" */
    OPTION_REAL,     /* double, from `least` to `most` */
    OPTION_BOOL,     /* bool: true or false, 1 or 0 */
    OPTION_SWITCH,   /* Switch: the same, for an option whose default depends on others */
    OPTION_CHOICE,   /* int or enum: the place of a name in `choices` */
    OPTION_TEXT,     /* char *, which the caller releases with sqlite3_free */
    OPTION_ARRAY,    /* the same, holding a JSON array */
    OPTION_SEED,     /* Seed */
    OPTION_PROGRESS, /* ProgressMode: true, false or "auto" */
} OptionType;

enum { AUTOMATIC = -1 };

typedef struct {
    const char *name;
    OptionType type;
    size_t offset;
    double least, most;
    const char *const *choices; /* ends with NULL */
} Option;

typedef struct {
    bool given;
    uint64_t value;
} Seed;

typedef struct {
    bool given, on;
} Switch;

/* What every long job takes. */
typedef struct {
    Seed seed;
    int threads;
    ProgressMode progress;
} JobOptions;

static inline JobOptions job_defaults(void) {
    return (JobOptions){.threads = parallel_threads()};
}

// clang-format off
#define JOB_OPTIONS(at) \
    {"seed", OPTION_SEED, .offset = (at) + offsetof(JobOptions, seed)}, \
    {"threads", OPTION_INT, (at) + offsetof(JobOptions, threads), .least = 1, .most = MAX_THREADS}, \
    {"progress", OPTION_PROGRESS, .offset = (at) + offsetof(JobOptions, progress)}
// clang-format on

/* Overwrites the fields of `settings` that the object names; a JSON null leaves its field alone.
 * `options` has at most 64 entries, then an empty one. A NULL pointer or SQL's NULL names none. */
bool options_read(sqlite3 *db, sqlite3_value *json, const Option *options, void *settings,
                  Error *error);

/* The same, for an object held as text. */
bool options_parse(sqlite3 *db, const char *json, size_t length, const Option *options,
                   void *settings, Error *error);
