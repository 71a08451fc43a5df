#include "base/parallel.h"

#include "base/blocks.h"
#include "base/quota.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int thread_setting;

static int available_cores(void) {
#if defined(__linux__)
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    int quota = quota_cores("");
    return MIN(cores, quota);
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
    blocks_enter_worker();
    while (run_grain(worker)) continue;
    return NULL;
}

/* Workers run wherever the system puts them. Choosing their cores would get the process killed
 * under system-call filters that services commonly have. */
bool parallel_run(Work work, Error *error) {
    work.grain = MAX(work.grain, 1);
    size_t wanted = MIN((size_t)MIN(work.threads, MAX_THREADS), divide_up(work.count, work.grain));
    atomic_size_t next = 0;
    Worker workers[MAX_THREADS];
    workers[0] = (Worker){.work = &work, .next = &next};

    if (wanted > 1) blocks_sync_workers();
    size_t started = 1;
    for (; started < wanted; started++) {
        Worker *worker = &workers[started];
        *worker = (Worker){.work = &work, .next = &next, .number = (int)started};
        if (pthread_create(&worker->thread, NULL, run_worker, worker) != 0) break;
    }
    bool going = true;
    while (going && run_grain(&workers[0])) going = progress_poll(work.progress, error);
    next = work.count;
    while (--started) pthread_join(workers[started].thread, NULL);
    if (wanted > 1) blocks_sync_workers();
    return going;
}
