/* The steps that move words with subwords, against losses that are worked out plainly in double
 * precision and differentiated numerically. */
#include "check.h"
#include "kernel/kernel.h"
#include "train/batch.h"
#include "train/weights.h"
#include "train/windows.h"

#include <math.h>

enum { BAG_WORDS = 4, MOST_FLOATS = 1 << 15, MOST_DIM = 80, SAMPLES = 60 };

static const char *const WORDS[] = {"walk",  "walked", "walking", "talk", "talked", "stalking",
                                    "grüße", "grüßen", "a",       "b52",  "banana"};

static Random chance = {1};
static Error error;
static Subwords subwords;
static SgnsWeights weights;
static double exact[MOST_FLOATS]; /* the inputs before the step */

static void start_weights(int dim) {
    weights_free(&weights);
    weights.dim = dim;
    CHECK(weights_allocate(&weights, subwords.rows, subwords.words, &error), "memory");
    weights_randomize(&weights, weights.inputs, subwords.rows, 3, &chance, NULL, &error);
    weights_randomize(&weights, weights.outputs, subwords.words, 3, &chance, NULL, &error);
    CHECK(subwords.rows * weights.stride <= MOST_FLOATS, "%u rows", subwords.rows);
    for (size_t i = 0; i < subwords.rows * weights.stride; i++) exact[i] = weights.inputs[i];
}

static void add_word(double *sum, uint32_t word, double weight) {
    Bag parts = subwords_of(&subwords, word);
    for (const Addend *part = parts.terms; parts.count--; part++)
        for (size_t i = 0; i < (size_t)weights.dim; i++)
            sum[i] += weight * part->weight * exact[part->row * weights.stride + i];
}

static double dot(const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < weights.dim; i++) sum += a[i] * b[i];
    return sum;
}

static struct {
    Objective objective;
    int pairs;
    Addend bags[2 * BATCH_PAIRS][BAG_WORDS]; /* words, which may repeat */
    uint32_t groups[BATCH_PAIRS];
} task;

static void sum_bag(const Addend *bag, double *sum) {
    double totals[COUNT_OF(WORDS)] = {0};
    for (int i = 0; i < BAG_WORDS; i++) totals[bag[i].row] += bag[i].weight;
    memset(sum, 0, MOST_DIM * sizeof *sum);
    for (uint32_t word = 0; word < COUNT_OF(WORDS); word++)
        add_word(sum, word, task.objective.temperature > 0 ? sqrt(totals[word]) : totals[word]);
}

static double batch_loss(double decay) {
    static double sums[2 * BATCH_PAIRS][MOST_DIM], squares[2 * BATCH_PAIRS];
    double loss = 0, temperature = task.objective.temperature;
    for (int i = 0; i < 2 * task.pairs; i++) {
        sum_bag(task.bags[i], sums[i]);
        loss += decay / 2 * (squares[i] = dot(sums[i], sums[i]));
    }
    for (int query = 0; query < 2 * task.pairs; query += 2) {
        double total = 0;
        for (int target = 1; target < 2 * task.pairs; target += 2) {
            double score = dot(sums[query], sums[target]);
            if (temperature > 0) score /= temperature * sqrt(squares[query] * squares[target]);
            if (target == query + 1) loss -= score;
            if (target == query + 1 || task.groups[query / 2] != task.groups[target / 2])
                total += exp(score);
        }
        loss += log(total);
    }
    return loss;
}

static double slope(size_t at) {
    const double step = 1e-5, kept = exact[at];
    exact[at] = kept + step;
    double above = batch_loss(task.objective.decay);
    exact[at] = kept - step;
    double below = batch_loss(task.objective.decay);
    exact[at] = kept;
    return (above - below) / (2 * step);
}

static void fill_batch(Batch *batch) {
    for (int i = 0; i < 2 * task.pairs; i++) {
        for (Addend *term = task.bags[i]; term < task.bags[i] + BAG_WORDS; term++) {
            *term =
                (Addend){random_below(&chance, COUNT_OF(WORDS)), 0.1F + random_unit(&chance) / 2};
            batch_add(batch, term->row, term->weight);
        }
        if (i % 2)
            batch_end_target(batch, task.groups[i / 2] = random_below(&chance, 9));
        else
            batch_end_query(batch);
    }
}

/* Adagrad's sums start so high that a step is a fixed multiple of the gradient. */
static void check_batch(int dim, int pairs, float temperature, float decay) {
    static float squares[MOST_FLOATS];
    for (size_t i = 0; i < COUNT_OF(squares); i++) squares[i] = 1e12F;
    task.objective = (Objective){temperature, decay, 1e6F, squares};
    task.pairs = pairs;
    Batch batch;
    start_weights(dim);
    CHECK(batch_open(&batch, &weights, &subwords, task.objective, 2 * BAG_WORDS, &error), "memory");
    fill_batch(&batch);
    double loss = batch_descend(&batch), wanted = batch_loss(0);
    CHECK(fabs(loss - wanted) < 1e-3 * pairs, "dim %d, %d pairs: loss %g, not %g", dim, pairs, loss,
          wanted);
    for (int i = 0; i < SAMPLES / (1 + pairs / 50); i++) {
        size_t at = random_below(&chance, subwords.rows) * weights.stride +
                    random_below(&chance, (uint32_t)dim);
        double seen = exact[at] - weights.inputs[at], gradient = slope(at);
        CHECK(fabs(seen - gradient) < 1e-3 * (fabs(gradient) + sqrt(pairs)),
              "dim %d, %d pairs: weight %zu has the gradient %g, not %g", dim, pairs, at, seen,
              gradient);
    }
    for (size_t at = 0; at < subwords.rows * weights.stride; at++)
        CHECK(at % weights.stride < (size_t)dim || weights.inputs[at] == 0, "padding %zu", at);
    batch_close(&batch);
}

/* Each part of an input moves as far as the gradient would move the whole. */
static void check_skipgram(int dim) {
    static double expected[MOST_FLOATS];
    static Walker walker;
    const SgnsStep step = {{0, 2, 4, 2, 9}, {1, 7, 10}, 0, 5, 3, true};
    start_weights(dim);
    memcpy(expected, exact, sizeof exact);
    for (int i = 0; i < step.input_count; i++)
        for (int k = 0; k < step.output_count; k++) {
            double input[MOST_DIM] = {0}, output[MOST_DIM] = {0};
            add_word(input, step.inputs[i], 1);
            for (size_t at = 0; at < (size_t)dim; at++)
                output[at] = weights.outputs[step.outputs[k] * weights.stride + at];
            double push = 0.1 * ((k == 0) - 1 / (1 + exp(-dot(input, output))));
            Bag parts = subwords_of(&subwords, step.inputs[i]);
            for (size_t at = 0; at < parts.count * (size_t)dim; at++)
                expected[parts.terms[at / (size_t)dim].row * weights.stride + at % (size_t)dim] +=
                    push * output[at % (size_t)dim];
        }
    walker = (Walker){&weights, .rate = 0.1F, .waiting = 1, .steps = {step}};
    CHECK(workset_open(&walker.inputs, &weights, &subwords, SGNS_INPUTS, 2, &error), "memory");
    walker_flush(&walker);
    for (size_t at = 0; at < subwords.rows * weights.stride; at++)
        CHECK(fabs(weights.inputs[at] - expected[at]) < 2e-4, "dim %d: weight %zu is %g, not %g",
              dim, at, weights.inputs[at], expected[at]);
    workset_close(&walker.inputs);
}

static void check_parts(void) {
    for (uint32_t word = 0; word < subwords.words; word++) {
        Bag parts = subwords_of(&subwords, word);
        double total = 0;
        for (size_t i = 0; i < parts.count; i++) total += parts.terms[i].weight;
        CHECK(parts.terms[0].row == word && fabs(total - 1) < 1e-6, "%s", WORDS[word]);
    }
    CHECK(subwords_of(&subwords, 0).count == 8, "walk shares all its n-grams");
    CHECK(subwords_of(&subwords, 6).count == 8, "n-grams are of characters, not bytes");
    CHECK(subwords_of(&subwords, 9).count == 1, "a code has none");
}

int main(void) {
    static const int DIMS[] = {2, 17, 64, MOST_DIM}, PAIRS[] = {1, 2, 16, 37};
    WordList words = {0};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        words_append(&words, (Word){WORDS[i], strlen(WORDS[i])}, &error);
    CHECK(kernels_choose(&error) &&
              subwords_find(&subwords, &words, (NgramSizes){3, 4, 0, 0}, NULL, &error),
          "%s", error.message);
    check_parts();
    for (size_t i = 0; i < COUNT_OF(DIMS); i++) {
        check_skipgram(DIMS[i]);
        for (size_t k = 0; k < COUNT_OF(PAIRS); k++) {
            check_batch(DIMS[i], PAIRS[k], 0.15F, 0);
            check_batch(DIMS[i], PAIRS[k], 0, 0.25F);
        }
    }
    check_batch(17, BATCH_PAIRS, 0.15F, 0);
    weights_free(&weights);
    subwords_free(&subwords);
    words_free(&words);
    return 0;
}
