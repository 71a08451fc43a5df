#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int thread_setting;

static int available_cores(void) {
#if defined(__linux__)
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
#elif defined(_WIN32)
    return pthread_num_processors_np();
#else
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
#endif
}

int parallel_threads(void) {
    if (!thread_setting) parallel_set_threads(available_cores());
    return thread_setting;
}

void parallel_set_threads(int threads) {
    thread_setting = MIN(MAX(threads, 1), MAX_THREADS);
}

typedef struct {
    const Work *work;
    atomic_size_t *next;
    int number;
    pthread_t thread;
} Worker;

static bool run_grain(const Worker *worker) {
    const Work *work = worker->work;
    size_t begin = atomic_fetch_add(worker->next, work->grain);
    if (begin >= work->count) return false;
    work->run(work->context, begin, MIN(begin + work->grain, work->count), worker->number);
    return true;
}

static void *run_worker(void *worker) {
    while (run_grain(worker)) continue;
    return NULL;
}

#ifdef __GLIBC__

/* Linux moves a waiting thread to an idle core only after a job of a millisecond is over. So a
 * worker is sent away from the caller's core as it starts, and fetched there if the caller must
 * wait for it. After either, it is free to go anywhere. */

static const double SPIN_SECONDS = 100e-6;

static bool start_worker(Worker *worker) {
    cpu_set_t allowed, others;
    pthread_attr_t attributes;
    if (sched_getaffinity(0, sizeof allowed, &allowed) || CPU_COUNT(&allowed) < 2 ||
        pthread_attr_init(&attributes))
        return pthread_create(&worker->thread, NULL, run_worker, worker) == 0;
    others = allowed;
    CPU_CLR((size_t)sched_getcpu(), &others);
    pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    bool started = pthread_create(&worker->thread, &attributes, run_worker, worker) == 0;
    pthread_attr_destroy(&attributes);
    if (started) pthread_setaffinity_np(worker->thread, sizeof allowed, &allowed);
    return started;
}

static void join_worker(const Worker *worker) {
    for (double start = clock_seconds(); clock_seconds() - start < SPIN_SECONDS;)
        if (pthread_tryjoin_np(worker->thread, NULL) == 0) return;
    cpu_set_t allowed, here = {0};
    CPU_SET((size_t)sched_getcpu(), &here);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        pthread_setaffinity_np(worker->thread, sizeof here, &here);
        pthread_setaffinity_np(worker->thread, sizeof allowed, &allowed);
    }
    pthread_join(worker->thread, NULL);
}

#else

static bool start_worker(Worker *worker) {
    return pthread_create(&worker->thread, NULL, run_worker, worker) == 0;
}

static void join_worker(const Worker *worker) {
    pthread_join(worker->thread, NULL);
}

#endif

bool parallel_run(Work work, Error *error) {
    work.grain = MAX(work.grain, 1);
    size_t wanted = MIN((size_t)MIN(work.threads, MAX_THREADS), divide_up(work.count, work.grain));
    atomic_size_t next = 0;
    Worker workers[MAX_THREADS];
    workers[0] = (Worker){.work = &work, .next = &next};

    size_t started = 1;
    for (; started < wanted; started++) {
        Worker *worker = &workers[started];
        *worker = (Worker){.work = &work, .next = &next, .number = (int)started};
        if (!start_worker(worker)) break;
    }
    bool going = true;
    while (going && run_grain(&workers[0])) going = progress_poll(work.progress, error);
    next = work.count;
    while (--started) join_worker(&workers[started]);
    return going;
}
