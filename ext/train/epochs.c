/* Order is shuffled on two levels, so that a corpus sorted by topic trains as well as any, yet a
 * spilled one is read in large blocks: random passages make a pool in memory, and the learner takes
 * the pool in random order. */
#include "train/epochs.h"

#include "base/parallel.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    Schedule schedule;
    Learner learner;
    Passage *passages; /* in this epoch's order */
    Loss *losses;      /* of each thread, in this epoch */
    double started;

    Pool pool;
    size_t jobs;
    double done, share; /* of the whole run: before the pool, and in it */
} Run;

static double all_ids(const Schedule *schedule) {
    return (double)schedule->corpus->length * schedule->epochs;
}

static bool load_pool(Run *run, const Passage *passages, size_t count, Error *error) {
    const Schedule *schedule = &run->schedule;
    Pool *pool = &run->pool;
    run->done += run->share;
    run->share = 0;
    pool->count = count;
    for (size_t i = 0; i < count; i++) {
        if (!corpus_read(schedule->corpus, passages[i], pool->ids + i * pool->room, error) ||
            !progress_poll(schedule->progress, error))
            return false;
        pool->lengths[i] = passages[i].length;
        run->share += passages[i].length / all_ids(schedule);
    }
    return true;
}

static void report(const Run *run, double done) {
    Progress *progress = run->schedule.progress;
    const Loss *loss = &run->losses[0];
    progress->fraction = done;
    if (progress->mode == PROGRESS_OFF || !loss->count) return;
    snprintf(progress->detail, sizeof progress->detail, "%.1fM words/s, loss %.3f",
             done * all_ids(&run->schedule) / 1e6 / (clock_seconds() - run->started),
             loss->total / (double)loss->count);
}

static void train_jobs(void *context, size_t begin, size_t end, int worker) {
    const Run *run = context;
    Jobs jobs = {begin, end, run->done, run->share / (double)run->jobs, worker};
    Loss loss = run->learner.train(run->learner.self, jobs);
    run->losses[worker].total += loss.total;
    run->losses[worker].count += loss.count;
    if (worker == 0) report(run, jobs.done + jobs.each * (double)end);
}

static bool run_epoch(Run *run, Error *error) {
    Schedule *schedule = &run->schedule;
    const Learner *learner = &run->learner;
    size_t count = schedule->corpus->passages.count;
    size_t pools = divide_up(count, POOL_PASSAGES);
    shuffle(run->passages, count, sizeof *run->passages, &schedule->random);
    for (size_t i = 0; i < pools; i++) {
        size_t first = count * i / pools, last = count * (i + 1) / pools;
        if (!load_pool(run, run->passages + first, last - first, error) ||
            !learner->plan(learner->self, &run->pool, &schedule->random, &run->jobs, error))
            return false;
        Work work = {run->jobs, learner->grain,    schedule->threads, train_jobs,
                     run,       schedule->progress};
        if (!parallel_run(work, error)) return false;
    }
    return true;
}

static bool collect_loss(Run *run, float *mean, Error *error) {
    Loss sum = {0};
    for (int i = 0; i < run->schedule.threads; i++) {
        sum.total += run->losses[i].total;
        sum.count += run->losses[i].count;
        run->losses[i] = (Loss){0};
    }
    *mean = sum.count ? (float)(sum.total / (double)sum.count) : NAN;
    return isfinite(sum.total) ||
           fail(error, ERROR_INPUT, "training diverged: lower learning_rate");
}

static bool prepare(Run *run, Error *error) {
    const Corpus *corpus = run->schedule.corpus;
    Pool *pool = &run->pool;
    size_t passages = MIN(corpus->passages.count, POOL_PASSAGES);
    pool->room = (size_t)MIN(corpus->length, PASSAGE_IDS);
    pool->ids = allocate(passages * pool->room + POOL_SLACK, sizeof *pool->ids, error);
    run->losses = allocate((size_t)run->schedule.threads, sizeof *run->losses, error);
    run->passages = allocate(corpus->passages.count, sizeof(Passage), error);
    if (failed(error)) return false;
    memcpy(run->passages, corpus->passages.items, corpus->passages.count * sizeof(Passage));
    return true;
}

bool epochs_run(const Schedule *schedule, Learner learner, Error *error) {
    Run run = {*schedule, learner, .started = clock_seconds()};
    bool ok = prepare(&run, error);
    for (int epoch = 0; ok && epoch < schedule->epochs; epoch++)
        ok = run_epoch(&run, error) && collect_loss(&run, &schedule->losses[epoch], error);
    if (ok) schedule->progress->fraction = 1;
    deallocate(run.losses);
    deallocate(run.passages);
    deallocate(run.pool.ids);
    return ok;
}
