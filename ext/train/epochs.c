/* Order is shuffled on two levels, so that a corpus sorted by topic trains as well as any, yet a
 * spilled one is read in large blocks: random passages make a batch in memory, and the batch is
 * trained in random pieces. */
#include "train/epochs.h"

#include "base/parallel.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    BATCH_PASSAGES = 128,
    LONGEST_PIECE = 256,
    PIECES_WANTED = 1024,    /* a small corpus gets shorter pieces, to mix as well */
    GRAIN_PRODUCTS = 1 << 24 /* multiplications in the scores of one grain of work, roughly */
};

static const double FINAL_RATE = 1e-4; /* as a share of the first */

typedef struct {
    Schedule schedule;
    int piece_length;
    size_t grain;
    Walker *walkers;
    Passage *passages; /* in this epoch's order */
    double started;

    /* The batch */
    uint32_t *ids;
    size_t passage_room;
    uint32_t lengths[BATCH_PASSAGES];
    Buffer pieces;
    uint64_t seed;
    double done, share; /* of the whole run: before the batch, and in it */
} Run;

static void shuffle(void *items, size_t count, size_t size, Random *random) {
    uint8_t *bytes = items, spare[MAX(sizeof(Piece), sizeof(Passage))];
    for (size_t left = count; left > 1; left--) {
        uint8_t *last = bytes + (left - 1) * size;
        uint8_t *other = bytes + random_below(random, (uint32_t)left) * size;
        memcpy(spare, last, size);
        memmove(last, other, size);
        memcpy(other, spare, size);
    }
}

static void thin_passages(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    Run *run = context;
    for (size_t i = begin; i < end; i++)
        run->lengths[i] =
            (uint32_t)sampler_thin(run->schedule.sampler, run->ids + i * run->passage_room,
                                   run->lengths[i], (Random){random_mix(run->seed + i)});
}

static bool cut_pieces(Run *run, size_t passage_count, Error *error) {
    run->pieces.size = 0;
    for (size_t i = 0; i < passage_count; i++) {
        Piece piece = {.ids = run->ids + i * run->passage_room, .length = (int)run->lengths[i]};
        for (; piece.begin < piece.length; piece.begin = piece.end) {
            piece.end = MIN(piece.begin + run->piece_length, piece.length);
            if (!buffer_append(&run->pieces, &piece, sizeof piece, error)) return false;
        }
    }
    shuffle(run->pieces.bytes, BUFFER_COUNT(Piece, &run->pieces), sizeof(Piece),
            &run->schedule.random);
    return true;
}

static bool load_batch(Run *run, const Passage *passages, size_t count, Error *error) {
    Schedule *schedule = &run->schedule;
    double total = (double)schedule->corpus->length * schedule->settings->epochs;
    run->done += run->share;
    run->share = 0;
    for (size_t i = 0; i < count; i++) {
        if (!corpus_read(schedule->corpus, passages[i], run->ids + i * run->passage_room, error) ||
            !progress_poll(schedule->progress, error))
            return false;
        run->lengths[i] = passages[i].length;
        run->share += passages[i].length / total;
    }
    run->seed = random_next(&schedule->random);
    Work work = {count, 8, schedule->threads, thin_passages, run, schedule->progress};
    return parallel_run(work, error) && cut_pieces(run, count, error);
}

static void report(const Run *run, double done) {
    const Schedule *schedule = &run->schedule;
    const Loss *loss = &run->walkers[0].loss;
    double tokens = done * (double)schedule->corpus->length * schedule->settings->epochs;
    schedule->progress->fraction = done;
    if (schedule->progress->mode == PROGRESS_OFF || !loss->pairs) return;
    snprintf(schedule->progress->detail, sizeof schedule->progress->detail,
             "%.1fM words/s, loss %.3f", tokens / 1e6 / (clock_seconds() - run->started),
             loss->total / (double)loss->pairs);
}

static void train_pieces(void *context, size_t begin, size_t end, int worker) {
    const Run *run = context;
    Walker *walker = &run->walkers[worker];
    size_t count = BUFFER_COUNT(Piece, &run->pieces);
    double each = run->share / (double)count;
    for (size_t i = begin; i < end; i++) {
        double left = MAX(1 - run->done - each * (double)i, FINAL_RATE);
        walker->rate = (float)(left * run->schedule.settings->learning_rate);
        walker_train(walker, BUFFER_ITEMS(Piece, &run->pieces)[i]);
    }
    walker_flush(walker);
    if (worker == 0) report(run, run->done + each * (double)end);
}

static bool run_epoch(Run *run, Error *error) {
    Schedule *schedule = &run->schedule;
    size_t count = BUFFER_COUNT(Passage, &schedule->corpus->passages);
    shuffle(run->passages, count, sizeof *run->passages, &schedule->random);
    for (size_t first = 0; first < count; first += BATCH_PASSAGES) {
        if (!load_batch(run, run->passages + first, MIN(count - first, BATCH_PASSAGES), error))
            return false;
        size_t pieces = BUFFER_COUNT(Piece, &run->pieces);
        Work work = {pieces, run->grain, schedule->threads, train_pieces, run, schedule->progress};
        if (!parallel_run(work, error)) return false;
    }
    return true;
}

static bool collect_loss(Run *run, float *mean, Error *error) {
    Loss sum = {0};
    for (int i = 0; i < run->schedule.threads; i++) {
        sum.total += run->walkers[i].loss.total;
        sum.pairs += run->walkers[i].loss.pairs;
        run->walkers[i].loss = (Loss){0};
    }
    *mean = sum.pairs ? (float)(sum.total / (double)sum.pairs) : NAN;
    return isfinite(sum.total) ||
           fail(error, ERROR_INPUT, "training diverged: lower learning_rate");
}

static void choose_sizes(Run *run) {
    const TrainSettings *settings = run->schedule.settings;
    uint64_t length = run->schedule.corpus->length;
    size_t context = settings->window ? (size_t)settings->window + 1 : ROW_CONTEXT;
    uint64_t products =
        (uint64_t)context * (size_t)(settings->negative + 1) * run->schedule.weights->stride;
    size_t tokens = (size_t)MAX(GRAIN_PRODUCTS / products, 1);
    run->piece_length = (int)MIN(length / PIECES_WANTED + 1, MIN(tokens, LONGEST_PIECE));
    run->grain = tokens / (size_t)MAX(run->piece_length, 1);
    run->passage_room = (size_t)MIN(length, PASSAGE_IDS);
}

static bool prepare(Run *run, Error *error) {
    Schedule *schedule = &run->schedule;
    const Buffer *passages = &schedule->corpus->passages;
    size_t batch = MIN(BUFFER_COUNT(Passage, passages), BATCH_PASSAGES);
    choose_sizes(run);
    run->walkers = allocate((size_t)schedule->threads, sizeof *run->walkers, error);
    run->passages = allocate(passages->size, 1, error);
    run->ids = allocate(batch * run->passage_room + PIECE_SLACK, sizeof *run->ids, error);
    if (!run->walkers || !run->passages || !run->ids) return false;
    memcpy(run->passages, passages->bytes, passages->size);
    for (int i = 0; i < schedule->threads; i++) {
        Walker *walker = &run->walkers[i];
        walker->weights = schedule->weights;
        walker->sampler = schedule->sampler;
        walker->settings = schedule->settings;
        walker_seed(walker, random_next(&schedule->random));
    }
    return true;
}

bool epochs_run(const Schedule *schedule, float *losses, Error *error) {
    Run run = {.schedule = *schedule, .started = clock_seconds()};
    bool ok = prepare(&run, error);
    for (int epoch = 0; ok && epoch < schedule->settings->epochs; epoch++)
        ok = run_epoch(&run, error) && collect_loss(&run, &losses[epoch], error);
    if (ok) schedule->progress->fraction = 1;
    deallocate(run.walkers);
    deallocate(run.passages);
    deallocate(run.ids);
    buffer_free(&run.pieces);
    return ok;
}
