/* Kills a writer at random moments, 20 times in a round. The next writer takes up the same file,
 * and this process keeps its cache throughout. */
#include "../faults/workload.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLS_PER_DATABASE = 5, LONGEST_MICROSECONDS = 30000 };

static const char PATH[] = "kills.db";

/* With few pages in memory, a transaction reaches the file long before it commits. */
static _Noreturn void write_for_ever(int reports, Random random) {
    sqlite3 *db = database_open(PATH);
    run(db, "PRAGMA cache_size = 10; PRAGMA wal_autocheckpoint = 200");
    for (;;) {
        int64_t commits = workload_write(db, &random);
        CHECK(write(reports, &commits, sizeof commits) == sizeof commits, "nobody listens");
    }
}

/* Returns how many commits the writer had reported. */
static int64_t kill_writer(Random *random) {
    int reports[2], status;
    CHECK(pipe(reports) == 0, "no pipe");
    Random writers = {random_next(random)};
    pid_t writer = fork();
    CHECK(writer >= 0, "no process");
    close(reports[writer ? 1 : 0]);
    if (writer == 0) write_for_ever(reports[1], writers);

    int64_t commits;
    CHECK(read(reports[0], &commits, sizeof commits) == sizeof commits, "the writer failed");
    usleep(random_below(random, LONGEST_MICROSECONDS));
    kill(writer, SIGKILL);
    waitpid(writer, &status, 0);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL, "the writer died unaided");
    while (read(reports[0], &commits, sizeof commits) == sizeof commits) continue;
    close(reports[0]);
    return commits;
}

static void kill_writers(const char *journal_mode, double recall, Random *random) {
    workload_create(PATH, journal_mode, recall);
    for (int i = 0; i < KILLS_PER_DATABASE; i++) {
        describe_trial("%s, recall %g, kill %d", journal_mode, recall, i);
        int64_t reported = kill_writer(random);
        sqlite3 *db = database_open(PATH);
        int64_t unreported = workload_commits(db) - reported;
        CHECK(unreported == 0 || unreported == 1, "%lld commits", (long long)unreported);
        workload_check_all(db);
        database_close(db);
    }
}

int main(void) {
    Random random = {(uint64_t)test_round()};
    kill_writers("DELETE", 1, &random);
    kill_writers("DELETE", 0.9, &random);
    kill_writers("WAL", 1, &random);
    kill_writers("WAL", 0.9, &random);
    return 0;
}
