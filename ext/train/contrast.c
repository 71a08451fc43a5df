#include "train/contrast.h"

/* About what one use of a word adds to its sum of squares in an epoch. */
static const float SQUARE_PER_USE = 3;

typedef struct {
    Batch batch;
    Random random;
} Worker;

typedef struct {
    const Contrast *contrast;
    Worker *workers;
    ExampleList list;
    Examples examples;
    size_t batches;
} Run;

/* Moves to the next row of a passage that is not empty. Start with a row that ends at its start. */
static bool next_row(const uint32_t *ids, uint32_t end, Example *row) {
    row->begin = row->end;
    while (row->begin < end && ids[row->begin] == ROW_END) row->begin++;
    for (row->end = row->begin; row->end < end && ids[row->end] != ROW_END;) row->end++;
    return row->begin < end;
}

static int compare_groups(const void *left, const void *right) {
    const Example *a = left, *b = right;
    return (a->group > b->group) - (a->group < b->group);
}

static bool plan(void *self, Pool *pool, Random *random, size_t *count, Error *error) {
    Run *run = self;
    Examples *examples = &run->examples;
    run->list.count = 0;
    for (size_t i = 0; i < pool->count; i++) {
        Example row = {.end = (uint32_t)(i * pool->room)};
        for (uint32_t end = row.end + pool->lengths[i]; next_row(pool->ids, end, &row);)
            if (!run->contrast->list(pool->ids, row, &run->list, error)) return false;
    }
    *examples = (Examples){examples->settings, pool->ids, run->list.items, run->list.count};
    shuffle(examples->examples, examples->count, sizeof(Example), random);
    if (examples->settings->pairs && examples->count)
        qsort(examples->examples, examples->count, sizeof(Example), compare_groups);
    *count = run->batches = divide_up(examples->count, BATCH_PAIRS);
    return true;
}

/* A batch takes every so many examples, so that a group is spread over the batches. */
static Loss train_batches(void *self, Jobs jobs) {
    const Run *run = self;
    Worker *worker = &run->workers[jobs.worker];
    Loss loss = {0};
    for (size_t job = jobs.begin; job < jobs.end; job++) {
        for (size_t i = job; i < run->examples.count; i += run->batches, loss.count++) {
            if (batch_is_full(&worker->batch)) loss.total += batch_descend(&worker->batch);
            run->contrast->draw(&run->examples, i, &worker->random, &worker->batch);
        }
        loss.total += batch_descend(&worker->batch);
    }
    return loss;
}

/* Adagrad takes its longest steps first, which would undo what an earlier model has learnt. So its
 * words start with about the sums that they ended with. */
static void settle_earlier_words(const Trainer *trainer, float *squares) {
    const Model *earlier = trainer->earlier;
    for (uint32_t old = 0; earlier && old < earlier->size; old++) {
        uint32_t word = dictionary_find(&trainer->vocabulary, model_word(earlier, old));
        Bag parts = word == NO_WORD ? (Bag){0} : subwords_of(&trainer->subwords, word);
        for (const Addend *part = parts.terms; parts.count--; part++)
            squares[part->row] += SQUARE_PER_USE * (float)earlier->epochs *
                                  (float)model_count(earlier, old) * part->weight * part->weight;
    }
}

bool contrast_run(const Trainer *trainer, const Contrast *contrast, Error *error) {
    Schedule schedule = trainer->schedule;
    Objective objective = contrast->objective;
    objective.rate = (float)trainer->settings->learning_rate;
    objective.squares = allocate(trainer->subwords.rows, sizeof *objective.squares, error);
    Run run = {contrast, allocate((size_t)schedule.threads, sizeof *run.workers, error),
               .examples.settings = trainer->settings};
    bool ok = !failed(error);
    for (int i = 0; ok && i < schedule.threads; i++) {
        run.workers[i].random = (Random){random_next(&schedule.random)};
        ok = batch_open(&run.workers[i].batch, &trainer->weights, &trainer->subwords, objective,
                        contrast->longest, error);
    }
    if (ok) settle_earlier_words(trainer, objective.squares);
    ok = ok && epochs_run(&schedule, (Learner){&run, plan, train_batches, 1}, error);
    for (int i = 0; run.workers && i < schedule.threads; i++) batch_close(&run.workers[i].batch);
    deallocate(run.workers);
    deallocate(objective.squares);
    array_free(&run.list);
    return ok;
}
