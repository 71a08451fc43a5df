#include "train/weights.h"

#include "kernel/kernel.h"
#include "text/direction.h"

#include <math.h>

enum { POLL_ROWS = 64 };

/* Sound weights stay under about 10. Beyond this, they have been swinging ever wider. */
static const float WILDEST = 1e3F;

bool weights_allocate(SgnsWeights *weights, size_t inputs, size_t outputs, Error *error) {
    weights->stride = round_up((size_t)weights->dim, SGNS_ROW_FLOATS);
    size_t size = weights->stride * sizeof(float);
    weights->inputs = allocate_aligned(inputs, size, error);
    weights->outputs = outputs ? allocate_aligned(outputs, size, error) : weights->inputs;
    return !failed(error);
}

bool weights_randomize(const SgnsWeights *weights, float *table, size_t rows, float length,
                       Random *random, Progress *progress, Error *error) {
    for (size_t row = 0; row < rows; row++) {
        random_direction(table + row * weights->stride, weights->dim, length, random);
        if (!progress_poll_every(POLL_ROWS, row, progress, error)) return false;
    }
    return true;
}

/* No word's own row is a part of another, so each can be overwritten. */
bool weights_compose(const SgnsWeights *weights, const Subwords *subwords, Progress *progress,
                     Error *error) {
    for (uint32_t word = 0; word < subwords->words; word++) {
        kernels.bags->gather(weights->inputs + word * weights->stride, weights->inputs,
                             weights->stride, subwords_of(subwords, word));
        if (!progress_poll_every(POLL_ROWS, word, progress, error)) return false;
    }
    return true;
}

bool weights_check(const SgnsWeights *weights, size_t words, Progress *progress, Error *error) {
    int wild = 0;
    for (size_t word = 0; word < words; word++) {
        for (size_t i = word * weights->stride; i < (word + 1) * weights->stride; i++)
            wild |= !(fabsf(weights->inputs[i]) + fabsf(weights->outputs[i]) < WILDEST);
        if (!progress_poll_every(POLL_ROWS, word, progress, error)) return false;
    }
    return !wild || fail(error, ERROR_INPUT, "training diverged: lower learning_rate");
}

void weights_free_outputs(SgnsWeights *weights) {
    if (weights->outputs != weights->inputs) free_aligned(weights->outputs);
    weights->outputs = NULL;
}

void weights_free(SgnsWeights *weights) {
    weights_free_outputs(weights);
    free_aligned(weights->inputs);
}
