/* The task `words`: skip-gram, from the random start to the centred vectors. */
#include "kernel/kernel.h"
#include "text/direction.h"
#include "train/inherit.h"
#include "train/skipgram.h"

enum { FEW_WORDS = 50, AMPLE_TOKENS = 100000, AMPLE_ITEMS = 1000, RARE_COUNT = 4 };

static const NgramSizes NGRAMS = {.shortest = 3, .longest = 5};

/* The lengths of rows at the start. */
static const float INPUT_START = 0.058F, OUTPUT_START = 0.58F;

/* The length of the random part of an item that was seen once, beside what it has learnt. */
static const double BLUR = 1.2;

static bool check_learnable(const Trainer *trainer, Error *error) {
    if (!trainer->settings->epochs) return true;
    if (trainer->corpus.tokens == trainer->corpus.starts)
        return fail(error, ERROR_INPUT,
                    "nothing can be learnt, as no row has two words of the vocabulary: a row "
                    "should be a sentence or a basket, which group_concat or json_group_array "
                    "makes");
    return words_size(&trainer->vocabulary.words) > 1 ||
           fail(error, ERROR_INPUT, "nothing can be learnt from a vocabulary of one word");
}

/* Inputs start near zero, as a rare word keeps much of its start. Outputs start well apart, which
 * saves the first epoch from creeping away from zero, given text enough to drown the noise. That
 * noise would also drown imported inputs, so beside those the outputs start at zero. */
static bool start_weights(Trainer *trainer, Error *error) {
    SgnsWeights *weights = &trainer->weights;
    Random *random = &trainer->schedule.random;
    size_t outputs = trainer->settings->tied ? 0 : trainer->subwords.words;
    float ample = (float)MIN(trainer->corpus.tokens, AMPLE_TOKENS) / AMPLE_TOKENS;
    float apart = trainer->is_imported ? 0 : OUTPUT_START * ample;
    return weights_allocate(weights, trainer->subwords.rows, outputs, error) &&
           weights_randomize(weights, weights->inputs, trainer->subwords.rows, INPUT_START, random,
                             trainer->quiet, error) &&
           weights_randomize(weights, weights->outputs, outputs, apart, random, trainer->quiet,
                             error) &&
           inherit_weights(trainer, NULL, error);
}

static bool run_epochs(const Trainer *trainer, Error *error) {
    const TrainSettings *settings = trainer->settings;
    Sampler sampler = {0};
    Skipgram skipgram = {settings, &trainer->weights, &trainer->subwords, &sampler};
    bool ok = sampler_build(&sampler, &trainer->vocabulary.words, settings->negative_power,
                            settings->sample, error) &&
              skipgram_run(skipgram, trainer->schedule, error);
    sampler_free(&sampler);
    return ok;
}

/* Negative sampling pushes all inputs the same way, and in a little text that swamps all else. The
 * mean of a few words is mostly those words themselves, though, so it counts for less: two synonyms
 * alone must not come out opposed. */
static void find_centre(const SgnsWeights *weights, size_t words, double centring, float *centre) {
    float share = (float)(centring / (double)(words + FEW_WORDS));
    for (size_t word = 0; word < words; word++)
        for (size_t i = 0; i < (size_t)weights->dim; i++)
            centre[i] += share * weights->inputs[word * weights->stride + i];
}

static bool has_every_word(const Dictionary *vocabulary, const Model *earlier) {
    for (uint32_t old = 0; old < earlier->size; old++) {
        uint32_t word = dictionary_find(vocabulary, model_word(earlier, old));
        if (word != NO_WORD &&
            words_entries(&vocabulary->words)[word].count == model_count(earlier, old))
            return false;
    }
    return true;
}

/* If the new text lacks a word, a resumed model keeps its centre, so that the word keeps its
 * vector. A tied table has no common direction: there, the negatives push back. */
static void set_centre(const Trainer *trainer) {
    const Model *earlier = trainer->earlier;
    if (earlier && !has_every_word(&trainer->vocabulary, earlier))
        memcpy(trainer->centre, earlier->centre, (size_t)earlier->dim * sizeof(float));
    else if (!trainer->settings->tied)
        find_centre(&trainer->weights, trainer->subwords.words, trainer->settings->centring,
                    trainer->centre);
}

/* An item that was seen once has learnt nothing but its one basket, so it is nearer to the items
 * there than any that has other company too. A random part, about as long as what it has learnt,
 * stands for what is not known. That lowers all its cosines alike: it keeps its own neighbours, and
 * drops out of others'. In a handful of baskets every item is rare, and is left almost as it is. */
static void blur_item(Trainer *trainer, uint32_t item, float *noise) {
    const SgnsWeights *weights = &trainer->weights;
    float *row = weights->inputs + item * weights->stride;
    double ample = (double)MIN(trainer->corpus.tokens, AMPLE_ITEMS) / AMPLE_ITEMS;
    double learnt = sqrt(kernels.measure->squared_l2(row, trainer->centre, weights->dim));
    double count = (double)words_entries(&trainer->vocabulary.words)[item].count;
    random_direction(noise, weights->dim, (float)(BLUR * ample * learnt / count),
                     &trainer->schedule.random);
    for (int i = 0; i < weights->dim; i++) row[i] += noise[i];
}

/* The items of an earlier model have had their turn. */
static bool blur_rare_items(Trainer *trainer, Error *error) {
    const WordList *items = &trainer->vocabulary.words;
    const Model *earlier = trainer->earlier;
    float *noise = allocate((size_t)trainer->weights.dim, sizeof *noise, error);
    bool *is_old = allocate(words_size(items), sizeof *is_old, error);
    for (uint32_t old = 0; !failed(error) && earlier && old < earlier->size; old++) {
        uint32_t item = dictionary_find(&trainer->vocabulary, model_word(earlier, old));
        if (item != NO_WORD) is_old[item] = true;
    }
    for (uint32_t item = 0; !failed(error) && item < words_size(items); item++)
        if (!is_old[item] && words_entries(items)[item].count <= RARE_COUNT)
            blur_item(trainer, item, noise);
    deallocate(noise);
    deallocate(is_old);
    return !failed(error);
}

bool learn_words(Trainer *trainer, Error *error) {
    NgramSizes sizes = trainer->settings->subwords ? NGRAMS : (NgramSizes){0};
    bool ok = check_learnable(trainer, error) &&
              subwords_find(&trainer->subwords, &trainer->vocabulary.words, sizes, trainer->quiet,
                            error) &&
              start_weights(trainer, error) && run_epochs(trainer, error) &&
              weights_compose(&trainer->weights, &trainer->subwords, trainer->quiet, error);
    if (ok) set_centre(trainer);
    return ok && (!trainer->settings->baskets || blur_rare_items(trainer, error));
}
