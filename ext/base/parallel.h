/* Work on threads. None outlives the call that started it, because hosts fork and unload. */
#pragma once

#include "base/progress.h"

enum { MAX_THREADS = 256 };

/* The `threads` setting of the process: until it is set, the cores within its CPU quota. */
int parallel_threads(void);
void parallel_set_threads(int threads);

typedef struct {
    size_t count; /* items, numbered from 0 */
    size_t grain; /* items that a worker takes at a time; they should need under 50 ms */
    int threads;  /* at most; `worker` is below it, and worker 0 is the calling thread */
    void (*run)(void *context, size_t begin, size_t end, int worker);
    void *context;
    Progress *progress; /* polled between grains; may be NULL */
} Work;

/* Runs every item, handing the grains out in order. A thread that cannot start just leaves more
 * for the others, so the only failure is an interrupt. */
bool parallel_run(Work work, Error *error);
