/* The task `search`. A word's parts are weighted by their inverse document frequency, and start as
 * random directions. So before any training, the cosine of two texts is about that of their TF-IDF
 * vectors, and a rare word keeps a direction of its own. The weights end up in the lengths of the
 * words' vectors. */
#include "kernel/kernel.h"
#include "train/inherit.h"
#include "train/queries.h"

#include <math.h>

/* Prefixes join the forms of a word, as a stemmer would. From plain rows, further n-grams learn no
 * more, and take twice the time. */
static const NgramSizes ROW_NGRAMS = {.shortest_prefix = 4, .longest_prefix = 9};
static const NgramSizes PAIR_NGRAMS = {3, 5, 4, 9};

/* In how many texts each word stands. */
typedef struct {
    double texts, *counts;
    uint64_t *latest; /* the last text that had each word */
    bool has_two_groups;
    uint32_t group;
} Census;

static void count_passage(Census *census, const uint32_t *ids, uint32_t length) {
    for (uint32_t i = 0, run = 0; i < length; i++) {
        uint32_t id = ids[i];
        if (is_mark(id)) {
            run = 0;
            if (id == ROW_END) continue;
            census->has_two_groups |= census->group && census->group != id;
            census->group = id;
            continue;
        }
        census->texts += run++ % LONG_ROW == 0;
        census->counts[id] += census->latest[id] != (uint64_t)census->texts;
        census->latest[id] = (uint64_t)census->texts;
    }
}

static bool count_texts(const Trainer *trainer, Census *census, Error *error) {
    uint32_t *ids = allocate(PASSAGE_IDS, sizeof *ids, error);
    for (size_t i = 0; !failed(error) && i < trainer->corpus.passages.count; i++) {
        Passage passage = trainer->corpus.passages.items[i];
        if (corpus_read(&trainer->corpus, passage, ids, error) &&
            progress_poll(trainer->quiet, error))
            count_passage(census, ids, passage.length);
    }
    deallocate(ids);
    return !failed(error);
}

static bool check_learnable(const Trainer *trainer, const Census *census, Error *error) {
    if (!trainer->settings->epochs) return true;
    if (trainer->settings->pairs && !census->has_two_groups)
        return fail(error, ERROR_INPUT, "nothing can be learnt, as every text has the same match");
    return (census->texts > 1 && trainer->subwords.words > 1) ||
           fail(error, ERROR_INPUT,
                "nothing can be learnt: the task search tells rows apart, so it needs two that "
                "have different words");
}

/* A model keeps no document frequencies. They are estimated from its counts, as if its texts were
 * as long as the new ones, and its words spread over them at random. */
static void count_earlier_texts(const Trainer *trainer, Census *census) {
    const Model *earlier = trainer->earlier;
    if (!earlier || trainer->is_imported) return;
    double texts =
        (double)earlier->tokens * census->texts / MAX((double)trainer->corpus.tokens, 1) + 1;
    for (uint32_t old = 0; old < earlier->size; old++) {
        uint32_t word = dictionary_find(&trainer->vocabulary, model_word(earlier, old));
        if (word != NO_WORD)
            census->counts[word] -= texts * expm1(-(double)model_count(earlier, old) / texts);
    }
    census->texts += texts;
}

/* An n-gram is missing from a text if each word that has it is, which is taken to be independent. A
 * word's weights are scaled so that one seen in a single text has a length of about 1. */
static void weigh_parts(const Subwords *subwords, Census *census) {
    double texts = census->texts + 1, *counts = census->counts;
    for (uint32_t word = 0; word < subwords->words; word++) {
        Bag parts = subwords_of(subwords, word);
        for (size_t i = 1; i < parts.count; i++)
            counts[parts.terms[i].row] += counts[word] * (1 - counts[parts.terms[i].row] / texts);
    }
    double most = log((texts + 0.5) / 1.5);
    Addend *terms = subwords_terms(subwords, 0);
    for (uint32_t i = 0; i < subwords->starts[subwords->words]; i++) {
        double idf = log((texts + 0.5) / (MAX(counts[terms[i].row], 1) + 0.5));
        terms[i].weight = sqrtf(terms[i].weight) * (float)(idf / most);
    }
}

static bool weigh(const Trainer *trainer, Error *error) {
    const Subwords *subwords = &trainer->subwords;
    Census census = {.counts = allocate(subwords->rows, sizeof *census.counts, error),
                     .latest = allocate(subwords->words, sizeof *census.latest, error)};
    bool ok = !failed(error) && count_texts(trainer, &census, error) &&
              check_learnable(trainer, &census, error);
    if (ok) {
        count_earlier_texts(trainer, &census);
        weigh_parts(subwords, &census);
    }
    deallocate(census.counts);
    deallocate(census.latest);
    return ok;
}

/* Gives an imported vector the length that the word would have started with. */
static void adapt_length(const Trainer *trainer, uint32_t word, float *vector) {
    Bag parts = subwords_of(&trainer->subwords, word);
    int dim = trainer->weights.dim;
    double wanted = 0, square = kernels.measure->dot(vector, vector, dim);
    for (size_t i = 0; i < parts.count; i++) wanted += pow(parts.terms[i].weight, 2);
    if (square > 0) kernels.elements->scale(vector, vector, sqrt(wanted / square), dim);
}

bool learn_search(Trainer *trainer, Error *error) {
    const TrainSettings *settings = trainer->settings;
    SgnsWeights *weights = &trainer->weights;
    Subwords *subwords = &trainer->subwords;
    NgramSizes sizes = !settings->subwords ? (NgramSizes){0}
                       : settings->pairs   ? PAIR_NGRAMS
                                           : ROW_NGRAMS;
    Contrast contrast = contrast_for_search(settings);
    return subwords_find(subwords, &trainer->vocabulary.words, sizes, trainer->quiet, error) &&
           weigh(trainer, error) && weights_allocate(weights, subwords->rows, 0, error) &&
           weights_randomize(weights, weights->inputs, subwords->rows, 1, &trainer->schedule.random,
                             trainer->quiet, error) &&
           inherit_weights(trainer, trainer->is_imported ? adapt_length : NULL, error) &&
           contrast_run(trainer, &contrast, error) &&
           weights_compose(weights, subwords, trainer->quiet, error);
}
