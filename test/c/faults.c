/* Runs each script of test/faults/scripts/, or those named, with each event failing in turn; a
 * round takes its share of the events. A script sets up a database, and then says MARK.
 * A costly one can name the kinds of fault that it is for, in a line "-- Only: KIND, KIND".
 *
 * A statement must give its usual result, or else the error of the fault and change nothing. Then
 * the tables must be sound, the same connection must work, and nothing may have leaked. */
#include "../faults/inject.h"
#include "base/parallel.h"
#include "vecsim.h"

#include <glob.h>
#include <string.h>

static const char MARK[] = "-- Faults start here.\n", PATH[] = "faults.db";

static const struct {
    const char *name;
    int code;
} KINDS[FAULT_KINDS] = {
    [FAULT_MALLOC] = {"vecsim's malloc", SQLITE_NOMEM},
    [FAULT_SQLITE_MALLOC] = {"sqlite3_malloc", SQLITE_NOMEM},
    [FAULT_IO] = {"I/O", SQLITE_IOERR},
    [FAULT_FULL] = {"full disk", SQLITE_FULL},
    [FAULT_PAGES] = {"page limit", SQLITE_FULL},
    [FAULT_INTERRUPT] = {"interrupt", SQLITE_INTERRUPT},
    [FAULT_THREAD] = {"pthread_create", SQLITE_OK},
};

/* A statement, and digests of what it meets and does when nothing fails. */
typedef struct {
    const char *sql;
    uint64_t committed, before, result, after;
} Step;

typedef struct {
    const char *name;
    Buffer text, image;
    Step steps[64];
    size_t count;
} Script;

/* With few pages in memory, reads and writes happen in the midst of statements. */
static sqlite3 *open_fresh(const Script *script) {
    file_restore(PATH, &script->image);
    sqlite3 *db = database_open(PATH);
    run(db, "PRAGMA cache_size = 100; PRAGMA synchronous = FULL");
    return db;
}

static void close_and_forget(sqlite3 *db) {
    database_close(db);
    int64_t used = sqlite3_memory_used();
    empty_cache();
    CHECK(sqlite3_memory_used() == used,
          "the cache kept a block that is not from allocate_lasting");
}

/* The database begins empty, or as the fixture that a line "-- Begins as: FILE" names. */
static void restore_beginning(const char *setup) {
    static const char LABEL[] = "-- Begins as: ";
    const char *name = strstr(setup, LABEL);
    Buffer image = {0};
    if (name) {
        name += strlen(LABEL);
        char *path = sqlite3_mprintf(FIXTURES "/%.*s", (int)strcspn(name, "\n"), name);
        image = file_read(path);
        sqlite3_free(path);
    }
    file_restore(PATH, &image);
    buffer_free(&image);
}

/* Each statement after the mark ends at the end of a line. */
static void script_read(Script *script, const char *path) {
    *script = (Script){.name = basename(path), .text = file_read(path)};
    char *setup = (char *)script->text.bytes, *sql = strstr(setup, MARK);
    CHECK(sql, "%s has no mark", path);
    *sql = '\0';
    sql += strlen(MARK);
    for (char *end; (end = strstr(sql, ";\n")); sql = end + 2) {
        CHECK(script->count < COUNT_OF(script->steps), "%s is too long", path);
        *end = '\0';
        script->steps[script->count++].sql = sql;
    }
    restore_beginning(setup);
    sqlite3 *db = database_open(PATH);
    run(db, "%s VACUUM", setup);
    close_and_forget(db);
    script->image = file_read(PATH);
}

static void script_rehearse(Script *script) {
    sqlite3 *db = open_fresh(script);
    uint64_t state = digest_tables(db), committed = state;
    for (Step *step = script->steps; step < script->steps + script->count; step++) {
        *step = (Step){step->sql, .committed = committed, .before = state};
        CHECK(!try_digest(db, step->sql, &step->result), "%s: %s", step->sql, sqlite3_errmsg(db));
        step->after = state = digest_tables(db);
        if (sqlite3_get_autocommit(db)) committed = state;
    }
    check_tables(db);
    close_and_forget(db);
}

/* SQLite reports an interrupted ALTER TABLE as a plain error. */
static bool is_error_of(sqlite3 *db, int code, FaultKind kind) {
    if (sqlite3_extended_errcode(db) == SQLITE_IOERR_NOMEM) code = SQLITE_NOMEM;
    if (strstr(sqlite3_errmsg(db), ": interrupted")) code = SQLITE_INTERRUPT;
    return code == KINDS[kind].code;
}

/* SQLite may have undone the whole transaction. If not, the application may yet commit it. A disk
 * can also fail just after a commit, and a progress handler is called after a statement ends. */
static void check_failed_step(sqlite3 *db, const Step *step, FaultKind kind) {
    bool undone = sqlite3_get_autocommit(db);
    if (!undone) run(db, "COMMIT");
    uint64_t state = digest_tables(db), result = 0;
    bool may_be_done = kind == FAULT_INTERRUPT || (kind == FAULT_IO && undone);
    if (may_be_done && state == step->after && state != step->committed) return;
    CHECK(state == (undone ? step->committed : step->before), "changed by: %s", step->sql);
    if (state == step->before && !strncmp(step->sql, "SELECT", 6))
        CHECK(!try_digest(db, step->sql, &result) && result == step->result, "again: %s: %s",
              step->sql, sqlite3_errmsg(db));
}

/* Returns the number of events. */
static int64_t try_script(const Script *script, Fault fault) {
    describe_trial("%s, %s %lld%s", script->name, KINDS[fault.kind].name, (long long)fault.at,
                   fault.lasting ? " and later" : "");
    int64_t outstanding = memory_outstanding();
    sqlite3 *db = open_fresh(script);
    inject_begin(db, fault);
    const Step *step = script->steps, *end = step + script->count;
    int code = SQLITE_OK;
    for (; step < end; step++) {
        uint64_t result = 0;
        code = try_digest(db, step->sql, &result);
        if (code) break;
        CHECK(result == step->result, "a wrong result from: %s", step->sql);
    }
    CHECK(!code || is_error_of(db, code, fault.kind), "%s: %s", step->sql, sqlite3_errmsg(db));
    int64_t events = inject_end(db);
    if (code)
        check_failed_step(db, step, fault.kind);
    else
        CHECK(digest_tables(db) == end[-1].after, "the tables are wrong");
    check_tables(db);
    close_and_forget(db);
    CHECK(memory_outstanding() == outstanding, "a leak in: %s", code ? step->sql : "the script");
    return events;
}

static void sweep(const Script *script, FaultKind kind) {
    const char *only = strstr((char *)script->text.bytes, "-- Only: ");
    if (only && !memmem(only, strcspn(only, "\n"), KINDS[kind].name, strlen(KINDS[kind].name)))
        return;
    int64_t events = try_script(script, (Fault){kind, INT64_MAX, false});
    CHECK(events || !only, "the script never meets this kind of fault");
    printf("%-16s %-16s %7lld events\n", script->name, KINDS[kind].name, (long long)events);
    for (int64_t trial = test_round(); trial < 2 * events; trial += ROUNDS)
        try_script(script, (Fault){kind, trial % events, trial < events});
}

/* Connections that fail to open must leak nothing either. */
static void sweep_loading(FaultKind kind) {
    int64_t outstanding = memory_outstanding();
    for (int64_t at = 0, events = 0; at <= events; at++) {
        describe_trial("loading, %s %lld", KINDS[kind].name, (long long)at);
        sqlite3 *db;
        inject_begin(NULL, (Fault){kind, at, false});
        sqlite3_open(":memory:", &db);
        events = inject_end(NULL);
        database_close(db);
        CHECK(memory_outstanding() == outstanding, "a leak");
    }
}

int main(int count, char **arguments) {
    inject_install();
    parallel_set_threads(2);
    database_close(database_open(":memory:"));
    sweep_loading(FAULT_MALLOC);
    sweep_loading(FAULT_SQLITE_MALLOC);

    glob_t paths;
    char *pattern = sqlite3_mprintf(SCRIPTS "/%s.sql", count > 1 ? arguments[1] : "*");
    CHECK(glob(pattern, GLOB_BRACE, NULL, &paths) == 0, "no file is %s", pattern);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        Script script;
        script_read(&script, paths.gl_pathv[i]);
        script_rehearse(&script);
        for (FaultKind kind = 0; kind < FAULT_KINDS; kind++) sweep(&script, kind);
        buffer_free(&script.text);
        buffer_free(&script.image);
    }
    globfree(&paths);
    sqlite3_free(pattern);
    return 0;
}
