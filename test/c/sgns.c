/* The SIMD step against the plain gradient in double precision, for every shape of step. */
#include "base/random.h"
#include "check.h"
#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

enum { WORDS = 64, MAX_STRIDE = 304, FLOATS = 2 * WORDS * MAX_STRIDE };

static const float RATE = 0.05F;

static float actual[FLOATS];
static double before[FLOATS], expected[FLOATS];
static Random chance = {1};

static SgnsWeights fill_weights(int dim, bool tied, float scale) {
    size_t stride = round_up((size_t)dim, SGNS_ROW_FLOATS);
    for (size_t i = 0; i < 2 * WORDS * stride; i++) {
        actual[i] = i % stride < (size_t)dim ? (2 * random_unit(&chance) - 1) * scale : 0;
        before[i] = expected[i] = actual[i];
    }
    return (SgnsWeights){actual, tied ? actual : actual + WORDS * stride, stride, dim};
}

/* Its inputs are distinct words from `first` on. Its outputs come after them, and may repeat. */
static SgnsStep make_step(uint32_t first, int inputs, int outputs) {
    SgnsStep step = {.input_count = (uint8_t)inputs,
                     .output_count = (uint8_t)outputs,
                     .first_is_positive = random_below(&chance, 3) > 0};
    for (uint32_t i = 0; i < SGNS_INPUTS; i++)
        step.inputs[i] = i < step.input_count ? first + i : UINT32_MAX;
    for (int k = 0; k < outputs; k++)
        step.outputs[k] = first + SGNS_INPUTS + random_below(&chance, 8);
    return step;
}

static double descend_pair(size_t input, size_t output, int dim, bool positive) {
    double score = 0;
    for (size_t i = 0; i < (size_t)dim; i++) score += before[input + i] * before[output + i];
    double gradient = RATE * (positive - 1 / (1 + exp(-score)));
    for (size_t i = 0; i < (size_t)dim; i++) {
        expected[input + i] += gradient * before[output + i];
        expected[output + i] += gradient * before[input + i];
    }
    return log1p(exp(positive ? -score : score));
}

static double descend_plainly(const SgnsWeights *weights, const SgnsStep *step) {
    size_t outputs = (size_t)(weights->outputs - weights->inputs);
    double loss = 0;
    for (int i = 0; i < step->input_count; i++)
        for (int k = 0; k < step->output_count; k++)
            loss += descend_pair(step->inputs[i] * weights->stride,
                                 outputs + step->outputs[k] * weights->stride, weights->dim,
                                 k == 0 && step->first_is_positive);
    return loss;
}

static void check_shape(int dim, int inputs, int outputs) {
    float scale = (random_below(&chance, 4) ? 2 : 12) / sqrtf(sqrtf((float)dim));
    SgnsWeights weights = fill_weights(dim, random_below(&chance, 2), scale);
    SgnsStep steps[] = {make_step(0, inputs, outputs), make_step(20, SGNS_INPUTS, 7 - outputs),
                        make_step(40, 1, outputs)};
    double wanted = 0, pairs = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        wanted += descend_plainly(&weights, &steps[i]);
        pairs += steps[i].input_count * steps[i].output_count;
    }
    double loss = kernels.sgns->descend(&weights, steps, COUNT_OF(steps), RATE);
    CHECK(fabs(loss - wanted) < 1e-3 * pairs, "dim %d, %d x %d: loss %g, not %g", dim, inputs,
          outputs, loss, wanted);
    for (size_t i = 0; i < 2 * WORDS * weights.stride; i++)
        CHECK(fabs(actual[i] - expected[i]) <= (expected[i] == 0 ? 0 : 1e-3 * RATE * scale),
              "dim %d, %d x %d: weight %zu is %g, not %g", dim, inputs, outputs, i, actual[i],
              expected[i]);
}

int main(void) {
    static const int DIMS[] = {1, 3, 8, 16, 17, 32, 33, 50, 100, 300};
    Error error = {0};
    CHECK(kernels_choose(&error), "%s", error.message);
    for (size_t i = 0; i < COUNT_OF(DIMS); i++)
        for (int inputs = 1; inputs <= SGNS_INPUTS; inputs++)
            for (int outputs = 1; outputs <= SGNS_OUTPUTS; outputs++)
                check_shape(DIMS[i], inputs, outputs);
    return 0;
}
