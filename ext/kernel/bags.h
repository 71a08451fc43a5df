/* Weighted sums of a table's rows and their gradients, and the softmax that compares them. Rows
 * are padded with zeros to a multiple of SGNS_ROW_FLOATS. */
#pragma once

#include "base/common.h"

/* A row of a table, and how much it counts in a sum. */
typedef struct {
    uint32_t row;
    float weight;
} Addend;

/* A weighted sum of rows. It does not own its terms. */
typedef struct {
    const Addend *terms;
    size_t count;
} Bag;

typedef struct {
    /* Stores the bag's sum in `out`, which may be one of its rows. Returns the squared length. */
    float (*gather)(float *out, const float *table, size_t stride, Bag bag);

    /* Adds the vector to each row of the bag, times that row's weight. */
    void (*scatter)(float *table, size_t stride, Bag bag, const float *vector);

    /* Turns scores into probabilities, and returns the log of the sum of their exponentials.
     * `width` is a multiple of SGNS_ROW_FLOATS. At least one score is finite; the rest may be minus
     * infinity. */
    float (*softmax)(float *scores, size_t width);
} BagKernels;
