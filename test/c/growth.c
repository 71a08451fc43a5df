/* Runs each feature at one size and at ten times that, and prints what it took. Memory must grow
 * no faster than the job. With VECSIM_FULL_SIZE the first size is the usual one, and the times are
 * long enough to be judged as well: the total, and the longest that an interrupt could wait. */
#include "../faults/inject.h"
#include "base/parallel.h"

#include <time.h>

enum { QUICK_DIVISOR = 100, SLACK_BYTES = 4 << 20 };
static const double SLACK_SECONDS = 0.1, LONGEST_WAIT = 0.2;

/* Ten, and room for buffers that grow in leaps, for sorting, and for the CPU's caches. */
static const double MEMORY_GROWTH = 16, TIME_GROWTH = 40;

#define ROWS "(SELECT i FROM numbers LIMIT %d)"

/* They run in order, in one database. Each has its size in place of %d. */
static const struct {
    const char *name;
    int usual_size;
    const char *sql;
} JOBS[] = {
    {"insert", 25000,
     "CREATE VIRTUAL TABLE t USING vecsim(tag INTEGER INDEXED, v float[128]);"
     "INSERT INTO t SELECT i %% 9, noise(i, 128) FROM " ROWS},
    {"searches", 0,
     "SELECT t.rowid FROM (SELECT i FROM numbers LIMIT 100) CROSS JOIN t "
     "WHERE v MATCH noise(-i, 128) AND tag = i %% 9 AND k = 10"},
    {"whole search", 0, "SELECT count(*) FROM t WHERE v MATCH noise(0, 128)"},
    {"index", 0, "INSERT INTO t(t) VALUES ('recall=0.9')"},
    {"update", 0, "UPDATE t SET v = noise(-rowid, 128) WHERE tag = 1"},
    {"integrity-check", 0, "INSERT INTO t(t) VALUES ('integrity-check')"},
    {"delete", 0, "DELETE FROM t WHERE tag = 2"},
    {"vec_avg", 0,
     "SELECT max(mean) FROM (SELECT vec_avg(v) OVER (ROWS 99 PRECEDING) mean FROM t)"},
    {"files", 2000,
     "SELECT count(*) FROM vec_import((SELECT vec_export(rowid, v, 'glove') FROM t WHERE rowid <= "
     "%d))"},
    {"delete all", 0, "DELETE FROM t"},
    {"vec_train", 20000,
     "CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count INTEGER, v float[100]);"
     "INSERT INTO words SELECT * FROM vec_words((SELECT vec_train("
     "  printf('a%%d b%%d c%%d d%%d', i / 5, i %% 997, i %% 101, i / 50), '{\"epochs\": 2}') "
     "FROM " ROWS "))"},
    {"one long row", 100000,
     "SELECT vec_train(text, '{\"epochs\": 1, \"window\": 0, \"dim\": 8}') "
     "FROM (SELECT group_concat(i %% 997, ' ') text FROM " ROWS ")"},
    {"vec_embed", 100000, "SELECT vec_embed('words', group_concat('b' || (i %% 997))) FROM " ROWS},
    {"vec_tokens", 100000,
     "SELECT count(*) FROM vec_tokens((SELECT group_concat('é' || i) FROM " ROWS "))"},
    {"pca", 10000, "SELECT vec_project(i, noise(i, 128), '{\"method\": \"pca\"}') FROM " ROWS},
    {"umap", 3000, "SELECT vec_project(i, noise(i, 64)) FROM " ROWS},
    {"tsne", 3000, "SELECT vec_project(i, noise(i, 64), '{\"method\": \"tsne\"}') FROM " ROWS},
    {"vec_cluster", 10000, "SELECT vec_cluster(i, noise(i, 64), 20) FROM " ROWS},
    {"vec_points", 10000,
     "SELECT count(*) FROM vec_points((SELECT vec_cluster(i, vec(i), 1) FROM " ROWS "))"},
    {"vec_plot", 10000, "SELECT vec_plot(i, -i, 'w' || i, i / 2) FROM " ROWS},
};

typedef struct {
    double bytes, seconds, longest_wait, last_poll;
} Cost;

/* Time on the CPU, which other processes do not stretch. */
static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Wherever SQLite calls this, it would also see an interrupt. */
static int on_poll(void *context) {
    Cost *cost = context;
    double now = cpu_seconds();
    cost->longest_wait = MAX(cost->longest_wait, now - cost->last_poll);
    cost->last_poll = now;
    return 0;
}

static Cost measure(sqlite3 *db, const char *sql, int size) {
    double start = cpu_seconds();
    Cost cost = {.last_poll = start};
    int64_t before = memory_outstanding();
    memory_peak();
    sqlite3_progress_handler(db, 500, on_poll, &cost);
    run(db, sql, size);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    on_poll(&cost);
    cost.seconds = cpu_seconds() - start;
    cost.bytes = (double)(memory_peak() - before);
    return cost;
}

/* An empty name gives a temporary file. */
static sqlite3 *open_scratch(void) {
    sqlite3 *db = database_open("");
    run(db, "PRAGMA page_size = 4096");
    return db;
}

static bool judge(const char *name, Cost small, Cost large, bool timed) {
    bool ok = large.bytes <= MEMORY_GROWTH * small.bytes + SLACK_BYTES &&
              (!timed || (large.seconds <= TIME_GROWTH * small.seconds + SLACK_SECONDS &&
                          large.longest_wait <= LONGEST_WAIT));
    printf("%-16s %7.3f -> %7.3f s  %6.1f -> %6.1f MB  waits %3.0f ms%s\n", name, small.seconds,
           large.seconds, small.bytes / 1e6, large.bytes / 1e6, large.longest_wait * 1e3,
           ok ? "" : "  TOO MUCH");
    return ok;
}

int main(void) {
    bool full_size = getenv("VECSIM_FULL_SIZE"), ok = true;
    inject_install();
    parallel_set_threads(1);
    sqlite3 *small = open_scratch(), *large = open_scratch();
    for (size_t i = 0; i < COUNT_OF(JOBS); i++) {
        int size = JOBS[i].usual_size / (full_size ? 1 : QUICK_DIVISOR);
        ok &= judge(JOBS[i].name, measure(small, JOBS[i].sql, size),
                    measure(large, JOBS[i].sql, 10 * size), full_size);
    }
    database_close(small);
    database_close(large);
    return !ok;
}
