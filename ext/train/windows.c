#include "train/windows.h"

#include "kernel/kernel.h"
#include "train/tally.h"

enum {
    TRIES = 16,     /* to find a step's negatives, before doing without */
    REUSE_GAP = 23, /* steps between two uses of a negative */
    DRAWS_AHEAD = 128,
};

_Static_assert(DRAWS_AHEAD + (SGNS_OUTPUTS - 1) * REUSE_GAP <= UINT8_MAX, "the ring is too short");

typedef struct {
    int begin, end;
} Stretch;

/* A token among its context. */
typedef struct {
    const uint32_t *ids;
    int length, centre;
    uint32_t newcomer;
} Window;

/* Draws go in bulk, so that their cache misses overlap. */
static void draw_ahead(Walker *walker, size_t first, size_t count) {
    const Sampler sampler = *walker->sampler;
    Random random = walker->random;
    for (size_t i = first; i < first + count; i++)
        walker->recent[i] = sampler_negative(&sampler, &random);
    walker->random = random;
}

void walker_seed(Walker *walker, uint64_t seed) {
    walker->random = (Random){seed};
    draw_ahead(walker, 0, COUNT_OF(walker->recent));
}

static float descend(const Walker *walker, const SgnsWeights *weights) {
    return kernels.sgns->descend(weights, walker->steps, walker->waiting, walker->rate);
}

/* As in fastText, an input is the mean of its parts, and each part moves as far as the input does.
 * Here a word is put together once for all the waiting steps, which then run on that copy. */
static float descend_with_subwords(Walker *walker) {
    Workset *inputs = &walker->inputs;
    for (SgnsStep *step = walker->steps; step < walker->steps + walker->waiting; step++) {
        for (int i = 0; i < step->input_count; i++)
            step->inputs[i] = workset_add(inputs, step->inputs[i]);
        step->newcomer = 0;
    }
    SgnsWeights copy = *walker->weights;
    size_t stride = copy.stride;
    float *before = workset_compose(inputs);
    copy.inputs =
        memcpy(before + inputs->count * stride, before, inputs->count * stride * sizeof *before);
    float loss = descend(walker, &copy);
    for (uint32_t slot = 0; slot < inputs->count; slot++) {
        Addend difference[] = {{inputs->count + slot, 1}, {slot, -1}}, parts[MAX_PARTS];
        Bag word = workset_parts(inputs, slot);
        for (size_t i = 0; i < word.count; i++) parts[i] = (Addend){word.terms[i].row, 1};
        float *change = before + slot * stride;
        kernels.bags->gather(change, before, stride, (Bag){difference, COUNT_OF(difference)});
        kernels.bags->scatter(walker->weights->inputs, stride, (Bag){parts, word.count}, change);
    }
    workset_clear(inputs);
    return loss;
}

void walker_flush(Walker *walker) {
    if (!walker->waiting) return;
    walker->loss.total +=
        walker->inputs.rows ? descend_with_subwords(walker) : descend(walker, walker->weights);
    walker->waiting = 0;
}

/* Fills every place, whatever the count, since that takes a few vector operations and no branch. */
static void copy_context(uint32_t *restrict inputs, const uint32_t *restrict ids, int centre) {
    for (int i = 0; i < SGNS_INPUTS; i++) {
        uint32_t before = 0 - (uint32_t)(i < centre);
        inputs[i] = (ids[i] & before) | (ids[i + 1] & ~before);
    }
}

/* With one table, a negative from within the window would undo what the window teaches. */
static bool is_excluded(uint32_t word, const Window *window, bool tied) {
    bool found = word == window->ids[window->centre];
    for (int i = 0; tied && i < window->length; i++) found |= word == window->ids[i];
    return found;
}

/* Fills the outputs from `count` up to `wanted`, and returns how many there are then.
 *
 * A step has one new negative, and takes the others from steps long enough ago to have had other
 * windows. So its negatives are independent draws, as ever, but all save one are still in this
 * core's cache, where no other core has to be asked for them. */
static int draw_negatives(Walker *walker, const Window *window, uint32_t *restrict outputs,
                          int count, int wanted) {
    const bool tied = walker->settings->tied;
    uint8_t at = ++walker->latest;
    if (at % DRAWS_AHEAD == 0) draw_ahead(walker, at, DRAWS_AHEAD);
    for (int misses = 0; count < wanted; at -= REUSE_GAP) {
        uint32_t word = walker->recent[at];
        while (__builtin_expect(is_excluded(word, window, tied), 0)) {
            if (++misses > TRIES) return count;
            word = sampler_negative(walker->sampler, &walker->random);
        }
        outputs[count++] = word;
    }
    return count;
}

/* Queues the steps for the context from `first` on, as much of it as one step holds. */
static void queue_steps(Walker *walker, const Window *window, int first) {
    int outputs = walker->settings->negative + 1;
    for (int done = 0; done < outputs; done += SGNS_OUTPUTS) {
        SgnsStep *step = &walker->steps[walker->waiting];
        copy_context(step->inputs, window->ids + first, window->centre - first);
        step->input_count = (uint8_t)MIN(window->length - 1 - first, SGNS_INPUTS);
        step->newcomer = window->newcomer;
        step->first_is_positive = done == 0;
        step->outputs[0] = window->ids[window->centre];
        step->output_count = (uint8_t)draw_negatives(walker, window, step->outputs, done == 0,
                                                     MIN(outputs - done, SGNS_OUTPUTS));
        if (step->output_count && ++walker->waiting == WAITING_STEPS) walker_flush(walker);
    }
}

static Window sample_row(Window row, Random *random, uint32_t *sample) {
    sample[0] = row.ids[row.centre];
    for (int i = 1; i <= ROW_CONTEXT; i++) {
        int at = (int)random_below(random, (uint32_t)row.length - 1);
        sample[i] = row.ids[at + (at >= row.centre)];
    }
    return (Window){sample, ROW_CONTEXT + 1, 0, row.newcomer};
}

/* As in word2vec, the window shrinks at random, so that nearer words count for more. */
static void train_token(Walker *walker, const Piece *piece, Stretch stretch, int centre) {
    int widest = walker->settings->window;
    if (widest) {
        int reach = 1 + (int)random_below(&walker->random, (uint32_t)widest);
        stretch =
            (Stretch){MAX(stretch.begin, centre - reach), MIN(stretch.end, centre + reach + 1)};
    }
    uint32_t ahead = piece->ids[MIN(centre + (widest ? widest : ROW_CONTEXT), piece->length - 1)];
    Window window = {piece->ids + stretch.begin, stretch.end - stretch.begin,
                     centre - stretch.begin, ahead == ROW_END ? 0 : ahead};
    uint32_t sample[ROW_CONTEXT + 1];
    if (!widest && window.length > ROW_CONTEXT + 1)
        window = sample_row(window, &walker->random, sample);
    walker->loss.count += (uint64_t)window.length - 1;
    for (int first = 0; first < window.length - 1; first += SGNS_INPUTS)
        queue_steps(walker, &window, first);
}

/* Waiting steps take the latest rate, but a little text runs through all rates in a few steps. */
static void set_rate(Walker *walker, float rate) {
    if (rate < 0.8F * walker->first_rate) walker_flush(walker);
    if (!walker->waiting) walker->first_rate = rate;
    walker->rate = rate;
}

void walker_train(Walker *walker, Piece piece, float rate) {
    set_rate(walker, rate);
    int reach = walker->settings->window ? walker->settings->window : piece.length;
    int first = MAX(piece.begin - reach, 0), last = MIN(piece.end + reach, piece.length);
    Stretch row = {piece.begin, piece.begin};
    while (row.begin > first && piece.ids[row.begin - 1] != ROW_END) row.begin--;
    for (; row.end < piece.end; row.begin = ++row.end) {
        while (row.end < last && piece.ids[row.end] != ROW_END) row.end++;
        for (int at = MAX(row.begin, piece.begin); at < MIN(row.end, piece.end); at++)
            train_token(walker, &piece, row, at);
    }
}
