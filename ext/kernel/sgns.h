/* Steps of skip-gram with negative sampling. The words of a window share one set of negatives
 * (Ji et al., 2016), which turns a step into three small matrix products. */
#pragma once

#include "base/common.h"

enum {
    SGNS_ROW_FLOATS = 16, /* rows are padded with zeros to a multiple of this */
    SGNS_INPUTS = 12,
    SGNS_OUTPUTS = 6,
};

typedef struct {
    float *inputs, *outputs; /* a row for each word; they may be the same table */
    size_t stride;           /* floats from one row to the next */
    int dim;
} SgnsWeights;

/* Every input should score low with every output, except high with a positive one. A larger window,
 * or more negatives, makes several steps. */
typedef struct {
    uint32_t inputs[SGNS_INPUTS], outputs[SGNS_OUTPUTS];
    uint32_t newcomer;                 /* an input that is worth prefetching */
    uint8_t input_count, output_count; /* at least 1 */
    bool first_is_positive;
} SgnsStep;

typedef struct {
    /* Moves the rows of each step down the gradient, and returns the sum of the losses. A step is
     * scored just before the one ahead of it is applied, so that neither waits for the other. */
    float (*descend)(const SgnsWeights *weights, const SgnsStep *steps, size_t count, float rate);
} SgnsKernels;
