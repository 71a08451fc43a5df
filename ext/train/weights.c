#include "train/weights.h"

#include <math.h>
#include <string.h>

enum {
    POLL_ROWS = 64,
    FEW_WORDS = 50,
    AMPLE_TOKENS = 100000,
};

/* Sound weights stay under about 10. Beyond this, they have been swinging ever wider. */
static const float WILDEST = 1e3F;

static void fill_row(float *row, int dim, float limit, Random *random) {
    for (int i = 0; i < dim; i++) row[i] = (2 * random_unit(random) - 1) * limit;
}

/* Inputs start near zero, as a rare word keeps much of its start. Outputs start well apart, which
 * saves the first epoch from creeping away from zero, given text enough to drown the noise. */
bool weights_start(SgnsWeights *weights, size_t words, bool tied, uint64_t tokens, Random random,
                   Progress *progress, Error *error) {
    int dim = weights->dim;
    size_t stride = weights->stride = round_up((size_t)dim, SGNS_ROW_FLOATS);
    weights->inputs = allocate_aligned(words, stride * sizeof(float), error);
    weights->outputs =
        tied ? weights->inputs : allocate_aligned(words, stride * sizeof(float), error);
    if (!weights->inputs || !weights->outputs) return false;
    float unit = 1 / sqrtf((float)dim), ample = (float)MIN(tokens, AMPLE_TOKENS) / AMPLE_TOKENS;
    for (size_t word = 0; word < words; word++) {
        fill_row(weights->inputs + word * stride, dim, unit / 10, &random);
        if (!tied) fill_row(weights->outputs + word * stride, dim, unit * ample, &random);
        if (!progress_poll_every(POLL_ROWS, word, progress, error)) return false;
    }
    return true;
}

bool weights_inherit(const SgnsWeights *weights, const Dictionary *vocabulary, const Model *earlier,
                     Progress *progress, Error *error) {
    size_t size = (size_t)weights->dim * sizeof(float);
    for (uint32_t old = 0; old < earlier->size; old++) {
        uint32_t word = dictionary_find(vocabulary, model_word(earlier, old));
        if (!progress_poll_every(POLL_ROWS, old, progress, error)) return false;
        if (word == NO_WORD) continue;
        size_t at = word * weights->stride;
        memcpy(weights->inputs + at, model_row(earlier, earlier->inputs, old), size);
        if (earlier->outputs)
            memcpy(weights->outputs + at, model_row(earlier, earlier->outputs, old), size);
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

/* Negative sampling pushes all inputs the same way. The mean of a few words is mostly those words
 * themselves, though, so it counts for less: two synonyms alone must not come out opposed. */
void weights_find_centre(const SgnsWeights *weights, size_t words, float *centre) {
    float share = 1 / (float)(words + FEW_WORDS);
    for (size_t word = 0; word < words; word++)
        for (size_t i = 0; i < (size_t)weights->dim; i++)
            centre[i] += share * weights->inputs[word * weights->stride + i];
}

void weights_free_outputs(SgnsWeights *weights) {
    if (weights->outputs != weights->inputs) free_aligned(weights->outputs);
    weights->outputs = NULL;
}

void weights_free(SgnsWeights *weights) {
    weights_free_outputs(weights);
    free_aligned(weights->inputs);
}
