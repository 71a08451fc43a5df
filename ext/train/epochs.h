/* The passes over the corpus, in a new random order each time. */
#pragma once

#include "base/random.h"
#include "train/corpus.h"

enum {
    POOL_PASSAGES = 128,
    POOL_SLACK = 16, /* ids that can be read beyond the last passage */
};

/* Random passages, in memory. */
typedef struct {
    uint32_t *ids;
    size_t count, room; /* passages, and the ids from the start of one to the next */
    uint32_t lengths[POOL_PASSAGES];
} Pool;

typedef struct {
    double total;
    uint64_t count;
} Loss;

/* Some of the jobs that a pool was cut into. */
typedef struct {
    size_t begin, end;
    double done, each; /* shares of the whole run: before the pool, and in each job */
    int worker;
} Jobs;

/* What a task does with the text. */
typedef struct {
    void *self;

    /* Cuts a pool, which it may change, into `count` jobs in random order. */
    bool (*plan)(void *self, Pool *pool, Random *random, size_t *count, Error *error);

    /* Runs on several threads at once, which share the weights without locks (Hogwild). */
    Loss (*train)(void *self, Jobs jobs);
    size_t grain; /* jobs for each call */
} Learner;

typedef struct {
    const Corpus *corpus;
    int epochs;
    float *losses; /* gets each epoch's mean loss, or NaN for an epoch without any */
    Random random;
    int threads; /* only one repeats its result */
    Progress *progress;
} Schedule;

/* It stops early, with an error, if the run diverges. */
bool epochs_run(const Schedule *schedule, Learner learner, Error *error);

/* Puts items of up to 32 bytes in random order. */
static inline void shuffle(void *items, size_t count, size_t size, Random *random) {
    uint8_t *bytes = items, spare[32];
    for (size_t left = count; left > 1; left--) {
        uint8_t *last = bytes + (left - 1) * size;
        uint8_t *other = bytes + random_below(random, (uint32_t)left) * size;
        memcpy(spare, last, size);
        memmove(last, other, size);
        memcpy(other, spare, size);
    }
}
