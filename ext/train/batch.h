/* One step of contrastive learning. A batch is pairs of bags of words: a query, and the target that
 * it should find. The loss is the softmax of each query over all the batch's targets, so the other
 * pairs are its negatives, and the step is three matrix products. The weights follow Adagrad, with
 * one sum of squares for each row. */
#pragma once

#include "train/workset.h"

enum {
    BATCH_PAIRS = 256,
    BATCH_WORDS = 1 << 14, /* different ones; the pair that reaches this many is the last */
};

typedef struct {
    /* If it is not 0, a score is the cosine of two bags over this, and a word counts by the square
     * root of its weight in a bag. Otherwise a score is the plain dot product. */
    float temperature;
    float decay; /* the loss also has half this times the squared length of each bag */
    float rate;
    float *squares; /* of the gradients so far, for each row of the weights */
} Objective;

typedef struct {
    Workset words;
    Objective objective;
    size_t bags;                          /* query, target, query, target... */
    uint32_t starts[2 * BATCH_PAIRS + 1]; /* of each bag's terms */
    uint32_t groups[BATCH_PAIRS];
    float scales[2 * BATCH_PAIRS]; /* by which each bag's sum was multiplied */

    Addend *terms, *uses;       /* by bag, naming slots; and the same by slot, naming bags */
    uint32_t *places;           /* for each slot: its latest term, and later the end of its uses */
    float *vectors, *gradients; /* of the queries, and then of the targets */
    float *scores, *turned, *panels;
} Batch;

/* `longest` is the most words that are ever added to one pair. */
bool batch_open(Batch *batch, const SgnsWeights *weights, const Subwords *subwords,
                Objective objective, size_t longest, Error *error);

static inline bool batch_is_full(const Batch *batch) {
    return batch->bags == 2 * (size_t)BATCH_PAIRS || batch->words.count >= BATCH_WORDS;
}

/* Adds to the open bag. */
static inline void batch_add(Batch *batch, uint32_t word, float weight) {
    uint32_t known = batch->words.count, slot = workset_add(&batch->words, word);
    uint32_t *end = &batch->starts[batch->bags + 1], *place = &batch->places[slot];
    if (slot < known && *place >= batch->starts[batch->bags])
        batch->terms[*place].weight += weight;
    else
        batch->terms[ *place = (*end)++] = (Addend){slot, weight};
}

void batch_end_query(Batch *batch);

/* Pairs of the same group are not used as each other's negatives. */
void batch_end_target(Batch *batch, uint32_t group);

/* Takes a step down the gradient, and empties the batch. Returns the sum of the pairs' losses. */
float batch_descend(Batch *batch);

void batch_close(Batch *batch);
