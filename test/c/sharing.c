/* Readers and writers in the threads of two processes, one forked from the other with a warm cache.
 * Each reader must see its own snapshot, whatever the others put in the cache or take out. */
#include "../faults/workload.h"
#include "codes/cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READERS = 2, TRANSACTIONS = 12, FORKS = 20, SECONDS_ALLOWED = 300 };

static const char PATH[] = "sharing.db";
static atomic_bool finished;

/* A reader lingers, so that its snapshot is older than the one in the cache. */
static void *read_snapshots(void *random) {
    sqlite3 *db = database_open(PATH);
    do {
        run(db, "BEGIN");
        for (int i = 0; i < 3; i++, usleep(3000)) workload_check_searches(db, random);
        run(db, "COMMIT");
        if (random_below(random, 8) == 0) empty_cache();
        if (random_below(random, 8) == 0) {
            database_close(db);
            db = database_open(PATH);
        }
    } while (!finished);
    database_close(db);
    return NULL;
}

static void *write_transactions(void *random) {
    sqlite3 *db = database_open(PATH);
    for (int i = 0; i < TRANSACTIONS; i++) workload_write(db, random);
    database_close(db);
    return NULL;
}

static void run_threads(Random random) {
    pthread_t threads[READERS + 1];
    Random seeds[READERS + 1];
    finished = false;
    for (int i = 0; i <= READERS; i++) {
        seeds[i].state = random_next(&random);
        CHECK(
            !pthread_create(&threads[i], NULL, i ? read_snapshots : write_transactions, &seeds[i]),
            "no thread");
    }
    write_transactions(&random);
    pthread_join(threads[0], NULL);
    finished = true;
    for (int i = 1; i <= READERS; i++) pthread_join(threads[i], NULL);
}

static void check_database(void) {
    sqlite3 *db = database_open(PATH);
    workload_check_all(db);
    database_close(db);
}

static void await(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0, "the child failed");
}

static void share(const char *journal_mode, double recall, Random *random) {
    describe_trial("%s, recall %g", journal_mode, recall);
    workload_create(PATH, journal_mode, recall);
    check_database();
    pid_t child = fork();
    run_threads((Random){random_next(random) + (child == 0)});
    if (child == 0) exit(0);
    await(child);
    check_database();
}

/* The jobs that start threads of their own. Training's share a table without locks, by design. */
static void run_parallel_jobs(void) {
    describe_trial("parallel jobs");
    sqlite3 *db = database_open(":memory:");
    run(db, "SELECT vecsim_config('threads', 3);"
            "CREATE VIRTUAL TABLE t USING vecsim(v float[1024]);"
            "INSERT INTO t SELECT noise(i, 1024) FROM numbers LIMIT 9000;"
            "SELECT vec_project(i, noise(i, 8), '{\"method\": \"pca\", \"clusters\": 40}') "
            "FROM (SELECT i FROM numbers LIMIT 3000)");
    for (int i = 1; i <= 3; i++) /* the first search streams its codes, on one thread */
        CHECK(query_integer(db, "SELECT rowid FROM t WHERE v MATCH noise(%d, 1024)", i) == i,
              "row %d is not found", i);
    database_close(db);
}

static void *use_cache(void *unused) {
    while (!finished) cache_forget_owner(&finished);
    return unused;
}

/* A child must not inherit the cache's lock from a thread that it does not have. */
static void fork_beside_thread(void) {
    describe_trial("forking");
    pthread_t thread;
    finished = false;
    CHECK(!pthread_create(&thread, NULL, use_cache, NULL), "no thread");
    for (int i = 0; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(SECONDS_ALLOWED / 10);
            cache_forget_owner(&finished);
            _exit(0);
        }
        await(child);
    }
    finished = true;
    pthread_join(thread, NULL);
}

int main(void) {
    Random random = {(uint64_t)test_round()};
    alarm(SECONDS_ALLOWED);
    share("WAL", 1, &random);
    share("WAL", 0.9, &random);
    share("DELETE", 0.9, &random);
    fork_beside_thread();
    run_parallel_jobs();
    return 0;
}
