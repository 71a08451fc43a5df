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

/* Linux often queues a new thread behind its creator, and moves it only after a job of a
 * millisecond is over. So it starts barred from that core, and is then free to go anywhere. */
static bool start_worker(Worker *worker) {
#ifdef __GLIBC__
    cpu_set_t allowed, others;
    pthread_attr_t attributes;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1 &&
        pthread_attr_init(&attributes) == 0) {
        others = allowed;
        CPU_CLR((size_t)sched_getcpu(), &others);
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
        bool started = pthread_create(&worker->thread, &attributes, run_worker, worker) == 0;
        pthread_attr_destroy(&attributes);
        if (started) pthread_setaffinity_np(worker->thread, sizeof allowed, &allowed);
        return started;
    }
#endif
    return pthread_create(&worker->thread, NULL, run_worker, worker) == 0;
}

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
    while (--started) pthread_join(workers[started].thread, NULL);
    return going;
}
