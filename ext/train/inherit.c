/* An n-gram starts as the mean of the earlier words that have it, so that a new form of one of them
 * starts near it. A word's own row then makes up the difference. */
#include "train/inherit.h"

#include "kernel/kernel.h"

enum { POLL_WORDS = 64 };

typedef struct {
    const Trainer *trainer;
    Adapter *adapt;
    uint32_t *uses; /* of each row, by the words so far */
} Heir;

typedef void Step(const Heir *heir, uint32_t old, uint32_t word);

static float *input_row(const Trainer *trainer, uint32_t row) {
    return trainer->weights.inputs + row * trainer->weights.stride;
}

static void copy_word(const Heir *heir, uint32_t old, uint32_t word) {
    const Trainer *trainer = heir->trainer;
    const SgnsWeights *weights = &trainer->weights;
    const Model *earlier = trainer->earlier;
    size_t size = (size_t)weights->dim * sizeof(float);
    memcpy(input_row(trainer, word), model_row(earlier, earlier->inputs, old), size);
    if (heir->adapt) heir->adapt(trainer, word, input_row(trainer, word));
    if (earlier->outputs && weights->outputs != weights->inputs)
        memcpy(weights->outputs + word * weights->stride, model_row(earlier, earlier->outputs, old),
               size);
}

static void average_ngrams(const Heir *heir, uint32_t old, uint32_t word) {
    (void)old;
    const SgnsWeights *weights = &heir->trainer->weights;
    Bag parts = subwords_of(&heir->trainer->subwords, word);
    float total = 0;
    for (size_t i = 0; i < parts.count; i++) total += parts.terms[i].weight;
    for (size_t i = 1; i < parts.count; i++) {
        uint32_t row = parts.terms[i].row;
        float share = 1 / (float)++heir->uses[row];
        Addend mean[] = {{row, 1 - share}, {word, share / total}};
        kernels.bags->gather(input_row(heir->trainer, row), weights->inputs, weights->stride,
                             (Bag){mean, COUNT_OF(mean)});
    }
}

static void solve_own_row(const Heir *heir, uint32_t old, uint32_t word) {
    (void)old;
    const SgnsWeights *weights = &heir->trainer->weights;
    Bag parts = subwords_of(&heir->trainer->subwords, word);
    Addend rest[MAX_PARTS] = {{word, 1 / parts.terms[0].weight}};
    for (size_t i = 1; i < parts.count; i++)
        rest[i] = (Addend){parts.terms[i].row, -parts.terms[i].weight * rest[0].weight};
    kernels.bags->gather(input_row(heir->trainer, word), weights->inputs, weights->stride,
                         (Bag){rest, parts.count});
}

static bool for_each_word(const Heir *heir, Step *step, Error *error) {
    const Trainer *trainer = heir->trainer;
    for (uint32_t old = 0; old < trainer->earlier->size; old++) {
        uint32_t word = dictionary_find(&trainer->vocabulary, model_word(trainer->earlier, old));
        if (word != NO_WORD) step(heir, old, word);
        if (!progress_poll_every(POLL_WORDS, old, trainer->quiet, error)) return false;
    }
    return true;
}

bool inherit_weights(Trainer *trainer, Adapter *adapt, Error *error) {
    if (!trainer->earlier) return true;
    Heir heir = {trainer, adapt, allocate(trainer->subwords.rows, sizeof *heir.uses, error)};
    bool ok = heir.uses && for_each_word(&heir, copy_word, error) &&
              for_each_word(&heir, average_ngrams, error) &&
              for_each_word(&heir, solve_own_row, error);
    deallocate(heir.uses);
    return ok;
}
