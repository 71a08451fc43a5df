/* The samplers against their distributions, and the steps that the epochs ask of the kernel against
 * those that skip-gram prescribes. Seeds are fixed, and bounds are several deviations wide. */
#include "check.h"
#include "kernel/kernel.h"
#include "train/skipgram.h"

#include <math.h>
#include <string.h>

enum { WORDS = 40, EPOCHS = 600 };

static Random chance = {1};
static Error error;

static void check_count(double seen, double expected, double spread, const char *what) {
    CHECK(fabs(seen - expected) <= spread * sqrt(expected) + 1e-6, "%s: %g, not %g", what, seen,
          expected);
}

static Sampler sampler_of(uint64_t *counts, uint32_t size, double power, double sample) {
    WordList words = {0};
    Sampler sampler = {0};
    for (uint32_t i = 0; i < size && words_append(&words, (Word){"x", 1}, &error); i++)
        words_entries(&words)[i].count = counts[i];
    CHECK(!failed(&error) && sampler_build(&sampler, &words, power, sample, &error), "memory");
    words_free(&words);
    return sampler;
}

/* The alias table's own probabilities, worked out exactly. */
static void check_alias_table(uint32_t size, double power) {
    uint64_t counts[500];
    double shares[500] = {0}, total = 0;
    for (uint32_t i = 0; i < size; i++) {
        counts[i] = 1 + (random_next(&chance) >> (34 + random_below(&chance, 30)));
        total += pow((double)counts[i], power);
    }
    Sampler sampler = sampler_of(counts, size, power, 0);
    for (uint32_t i = 0; i < size; i++) {
        double own = sampler.columns[i].share * 0x1p-32;
        shares[i] += own / size;
        shares[sampler.columns[i].alias] += (1 - own) / size;
    }
    for (uint32_t i = 0; i < size; i++)
        CHECK(fabs(shares[i] - pow((double)counts[i], power) / total) < 1e-8, "word %u of %u", i,
              size);
    sampler_free(&sampler);
}

static void check_thinning(void) {
    enum { EACH = 50000 };
    static uint32_t ids[4 * EACH];
    uint64_t counts[] = {900, 90, 10};
    for (uint32_t i = 0; i < COUNT_OF(ids); i++) ids[i] = i % 4 - 1;
    Sampler sampler = sampler_of(counts, 3, 1, 0.01);
    double kept[4] = {0};
    for (size_t i = sampler_thin(&sampler, ids, COUNT_OF(ids), chance); i--;) kept[ids[i] + 1U]++;
    check_count(kept[0], EACH, 0, "ends of rows");
    check_count(kept[1], EACH * (sqrt(1 / 90.) + 1 / 90.), 4, "a very frequent word");
    check_count(kept[2], EACH * (sqrt(1 / 9.) + 1 / 9.), 4, "a frequent word");
    check_count(kept[3], EACH, 0, "a rare word");
    sampler_free(&sampler);
}

static struct {
    double positives[WORDS][WORDS], negatives[WORDS][WORDS]; /* by input, then output */
    float rate;
} asked;

static float record_steps(const SgnsWeights *weights, const SgnsStep *steps, size_t count,
                          float rate) {
    (void)weights;
    CHECK(rate > 0 && rate <= asked.rate, "the rate went from %g to %g", asked.rate, rate);
    asked.rate = rate;
    for (const SgnsStep *step = steps; step < steps + count; step++)
        for (int i = 0; i < step->input_count; i++)
            for (int k = 0; k < step->output_count; k++) {
                bool positive = k == 0 && step->first_is_positive;
                (positive ? asked.positives : asked.negatives)[step->inputs[i]][step->outputs[k]]++;
            }
    return 0;
}

/* Trains on the words in order, in rows of `length`, where word i has the count (i + 1)^2. */
static void record_epochs(TrainSettings settings, int length) {
    static const SgnsKernels RECORDER = {record_steps};
    static float losses[EPOCHS];
    uint64_t counts[WORDS];
    Corpus corpus = {0};
    for (uint32_t word = 0, end = ROW_END; word < WORDS; word++) {
        counts[word] = (word + 1) * (word + 1);
        spool_write(&corpus.spool, &word, sizeof word, &error);
        if ((int)word % length == length - 1) spool_write(&corpus.spool, &end, sizeof end, &error);
    }
    corpus.length = corpus.spool.size / sizeof(uint32_t);
    array_push(&corpus.passages, ((Passage){0, (uint32_t)corpus.length}), &error);
    Sampler sampler = sampler_of(counts, WORDS, 0.5, 0);
    memset(&asked, 0, sizeof asked);
    asked.rate = 1;
    settings.learning_rate = 1;
    kernels.sgns = &RECORDER;
    Schedule schedule = {&corpus, EPOCHS, losses, chance, 1, &(Progress){.mode = PROGRESS_OFF}};
    Skipgram skipgram = {&settings, &(SgnsWeights){.stride = 16}, .sampler = &sampler};
    CHECK(skipgram_run(skipgram, schedule, &error), "%s", error.message);
    CHECK(asked.rate < 0.01, "the rate ended at %g", asked.rate);
    sampler_free(&sampler);
    corpus_free(&corpus);
}

static double pair_chance(int a, int b, int window, int length) {
    if (a == b || a / length != b / length) return 0;
    if (window) return MAX(window + 1 - abs(a - b), 0) / (double)window;
    return MIN(ROW_CONTEXT / (length - 1.), 1);
}

static void check_steps(int window, int negative, int length) {
    record_epochs((TrainSettings){.window = window, .negative = negative}, length);
    double positives = 0, negatives = 0, seen[WORDS] = {0}, wanted[WORDS] = {0};
    for (int a = 0; a < WORDS; a++)
        for (int b = 0; b < WORDS; b++) {
            check_count(asked.positives[a][b], EPOCHS * pair_chance(a, b, window, length), 5,
                        "pair");
            positives += asked.positives[a][b];
            negatives += asked.negatives[a][b];
            seen[b] += asked.negatives[a][b];
            double others = WORDS * (WORDS + 1) / 2. - (b + 1);
            for (int word = 0; word < WORDS; word++)
                if (word != b)
                    wanted[word] += asked.positives[a][b] * negative * (word + 1) / others;
        }
    check_count(negatives, positives * negative, 0, "negatives in all");
    for (int word = 0; word < WORDS; word++) /* one draw counts for many pairs */
        check_count(seen[word], wanted[word], 4 * sqrt(SGNS_INPUTS * SGNS_OUTPUTS), "a negative");
}

static void check_tied_negatives(void) {
    record_epochs((TrainSettings){.negative = 3, .tied = true}, 5);
    for (int a = 0; a < WORDS; a++)
        for (int b = 0; b < WORDS; b++)
            CHECK((asked.negatives[a][b] == 0) == (a / 5 == b / 5), "words %d and %d", a, b);
}

int main(void) {
    for (uint32_t size = 1; size < 500; size += 7) check_alias_table(size, (size % 5) / 2. - 1);
    check_thinning();
    check_steps(5, 5, 10);
    check_steps(1, 1, 2);
    check_steps(15, 15, WORDS);
    check_steps(0, 6, 20);
    check_steps(0, 2, WORDS);
    check_tied_negatives();
    return 0;
}
