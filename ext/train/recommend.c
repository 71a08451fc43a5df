/* The task `recommend`. The mean of the items before one should pick it out from the batch's other
 * targets. Those come in proportion to their counts, so a dot product learns how much likelier than
 * usual an item is, as a log. Adding the log of its count gives how likely it is. */
#include "text/task.h"
#include "train/contrast.h"
#include "train/inherit.h"

#include <math.h>

enum { LONGEST_CONTEXT = 64, MOST_OTHERS = 8 };

/* The chances that an item of the context is left out, and that the context comes after the target.
 * Both make more examples of the same rows. */
static const float DROPOUT = 0.1F, BACKWARDS = 0.3F;

static const float START_LENGTH = 0.1F, DECAY = 0.04F;

/* A row gives about an example for each item. */
static bool list_draws(const uint32_t *ids, Example row, ExampleList *examples, Error *error) {
    (void)ids;
    for (uint32_t at = row.begin + 1; at < row.end; at++)
        if (!array_push(examples, row, error)) return false;
    return true;
}

typedef struct {
    Addend terms[LONGEST_CONTEXT];
    size_t count;
    float total;
} Context;

static void context_add(Context *context, uint32_t item, float weight) {
    context->terms[context->count++] = (Addend){item, weight};
    context->total += weight;
}

/* Some of the items on one side of the target, of which the nearer count for more. */
static void choose_neighbours(Context *context, const uint32_t *target, int room, int step,
                              int window, Random *random) {
    int reach = MIN(MIN(window, room), LONGEST_CONTEXT);
    int sure = 1 + (int)random_below(random, (uint32_t)reach);
    float weight = 1;
    for (int distance = 1; distance <= reach; distance++, weight *= recency_decay(window))
        if (distance == sure || random_unit(random) >= DROPOUT)
            context_add(context, target[(ptrdiff_t)distance * step], weight);
}

/* In a row without order, a few of the others. */
static void choose_others(Context *context, const uint32_t *row, uint32_t length, uint32_t target,
                          Random *random) {
    for (uint32_t left = 1 + random_below(random, MIN(length - 1, MOST_OTHERS)); left; left--) {
        uint32_t other = random_below(random, length - 1);
        context_add(context, row[other + (other >= target)], 1);
    }
}

static void draw(const Examples *examples, size_t index, Random *random, Batch *batch) {
    Example example = examples->examples[index];
    const uint32_t *row = examples->ids + example.begin;
    uint32_t length = example.end - example.begin, before = 1 + random_below(random, length - 1);
    int window = examples->settings->window;
    int step = random_unit(random) < (window ? BACKWARDS : 0.5F) ? 1 : -1;
    uint32_t target = step < 0 ? before : length - 1 - before;
    Context context = {.count = 0};
    if (window)
        choose_neighbours(&context, row + target, (int)before, step, window, random);
    else
        choose_others(&context, row, length, target, random);
    for (size_t i = 0; i < context.count; i++)
        batch_add(batch, context.terms[i].row, context.terms[i].weight / context.total);
    batch_end_query(batch);
    batch_add(batch, row[target], 1);
    batch_end_target(batch, (uint32_t)index);
}

static bool check_learnable(const Trainer *trainer, Error *error) {
    return !trainer->settings->epochs ||
           (trainer->corpus.tokens > trainer->corpus.starts && trainer->subwords.words > 1) ||
           fail(error, ERROR_INPUT,
                "nothing can be learnt, as no row has two different items: a row should be a "
                "user's history or a basket, which json_group_array makes");
}

/* While the last element of every row is zero, so is its gradient. */
static void set_popularity(const Trainer *trainer, bool known) {
    const SgnsWeights *weights = &trainer->weights;
    const WordEntry *entries = words_entries(&trainer->vocabulary.words);
    for (size_t item = 0; item < trainer->subwords.words; item++)
        weights->inputs[item * weights->stride + (size_t)weights->dim - 1] =
            known ? logf((float)entries[item].count) / POPULARITY_SCALE : 0;
}

bool learn_recommend(Trainer *trainer, Error *error) {
    SgnsWeights *weights = &trainer->weights;
    Subwords *items = &trainer->subwords;
    Contrast contrast = {
        .objective.decay = DECAY, .longest = LONGEST_CONTEXT + 1, .list = list_draws, .draw = draw};
    if (!subwords_find(items, &trainer->vocabulary.words, (NgramSizes){0}, trainer->quiet, error) ||
        !check_learnable(trainer, error) || !weights_allocate(weights, items->rows, 0, error) ||
        !weights_randomize(weights, weights->inputs, items->rows, START_LENGTH,
                           &trainer->schedule.random, trainer->quiet, error) ||
        !inherit_weights(trainer, NULL, error))
        return false;
    set_popularity(trainer, false);
    if (!contrast_run(trainer, &contrast, error)) return false;
    set_popularity(trainer, true);
    return true;
}
