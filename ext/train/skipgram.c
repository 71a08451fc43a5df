/* A pool is thinned of frequent words, and trained in random pieces. */
#include "train/skipgram.h"

#include "base/parallel.h"

enum {
    LONGEST_PIECE = 256,
    PIECES_WANTED = 1024,    /* a small corpus gets shorter pieces, to mix as well */
    GRAIN_PRODUCTS = 1 << 24 /* multiplications in the scores of one grain of work, roughly */
};

static const double FINAL_RATE = 1e-4; /* as a share of the first */

typedef struct {
    Skipgram skipgram;
    const Schedule *schedule;
    int piece_length;
    Walker *walkers;

    Pool *pool;
    uint64_t seed;
    ARRAY(Piece) pieces;
} Run;

static void thin_passages(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Run *run = context;
    Pool *pool = run->pool;
    for (size_t i = begin; i < end; i++)
        pool->lengths[i] =
            (uint32_t)sampler_thin(run->skipgram.sampler, pool->ids + i * pool->room,
                                   pool->lengths[i], (Random){random_mix(run->seed + i)});
}

static bool cut_pieces(Run *run, const Pool *pool, Error *error) {
    run->pieces.count = 0;
    for (size_t i = 0; i < pool->count; i++) {
        Piece piece = {.ids = pool->ids + i * pool->room, .length = (int)pool->lengths[i]};
        for (; piece.begin < piece.length; piece.begin = piece.end) {
            piece.end = MIN(piece.begin + run->piece_length, piece.length);
            if (!array_push(&run->pieces, piece, error)) return false;
        }
    }
    return true;
}

static bool plan(void *self, Pool *pool, Random *random, size_t *count, Error *error) {
    Run *run = self;
    run->pool = pool;
    run->seed = random_next(random);
    Work work = {pool->count,   8,   run->schedule->threads,
                 thin_passages, run, run->schedule->progress};
    if (!parallel_run(work, error) || !cut_pieces(run, pool, error)) return false;
    *count = run->pieces.count;
    shuffle(run->pieces.items, *count, sizeof(Piece), random);
    return true;
}

static Loss train_pieces(void *self, Jobs jobs) {
    const Run *run = self;
    Walker *walker = &run->walkers[jobs.worker];
    walker->loss = (Loss){0};
    for (size_t i = jobs.begin; i < jobs.end; i++) {
        double left = MAX(1 - jobs.done - jobs.each * (double)i, FINAL_RATE);
        walker_train(walker, run->pieces.items[i],
                     (float)(left * run->skipgram.settings->learning_rate));
    }
    walker_flush(walker);
    return walker->loss;
}

static size_t tokens_per_grain(Skipgram skipgram) {
    const TrainSettings *settings = skipgram.settings;
    size_t context = settings->window ? (size_t)settings->window + 1 : ROW_CONTEXT;
    uint64_t products =
        (uint64_t)context * (size_t)(settings->negative + 1) * skipgram.weights->stride;
    return (size_t)MAX(GRAIN_PRODUCTS / products, 1);
}

static bool start_walker(Walker *walker, Skipgram skipgram, Random *random, Error *error) {
    walker->weights = skipgram.weights;
    walker->sampler = skipgram.sampler;
    walker->settings = skipgram.settings;
    walker_seed(walker, random_next(random));
    return !skipgram.settings->subwords ||
           workset_open(&walker->inputs, skipgram.weights, skipgram.subwords,
                        (size_t)WAITING_STEPS * SGNS_INPUTS, 2, error);
}

bool skipgram_run(Skipgram skipgram, Schedule schedule, Error *error) {
    size_t tokens = tokens_per_grain(skipgram);
    size_t piece =
        (size_t)MIN(schedule.corpus->length / PIECES_WANTED + 1, MIN(tokens, LONGEST_PIECE));
    Run run = {skipgram, &schedule, (int)piece,
               .walkers = allocate((size_t)schedule.threads, sizeof *run.walkers, error)};
    if (!run.walkers) return false;
    bool ok = true;
    for (int i = 0; ok && i < schedule.threads; i++)
        ok = start_walker(&run.walkers[i], skipgram, &schedule.random, error);
    ok = ok &&
         epochs_run(&schedule, (Learner){&run, plan, train_pieces, tokens / MAX(piece, 1)}, error);
    for (int i = 0; i < schedule.threads; i++) workset_close(&run.walkers[i].inputs);
    deallocate(run.walkers);
    array_free(&run.pieces);
    return ok;
}
