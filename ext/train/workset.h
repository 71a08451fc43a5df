/* The distinct words that a thread is working on, each put together from its parts once. */
#pragma once

#include "kernel/sgns.h"
#include "train/subwords.h"

typedef struct {
    const SgnsWeights *weights;
    const Subwords *subwords;
    uint32_t *slots; /* for each word of the vocabulary: its slot plus 1, or 0 */
    uint32_t *words; /* in each slot */
    uint32_t count;
    float *rows;
} Workset;

/* Makes room for `most` words, with `copies` rows for each. */
bool workset_open(Workset *workset, const SgnsWeights *weights, const Subwords *subwords,
                  size_t most, size_t copies, Error *error);

/* The word's slot, which is the next one if the word is new. */
static inline uint32_t workset_add(Workset *workset, uint32_t word) {
    if (!workset->slots[word]) {
        workset->words[workset->count] = word;
        workset->slots[word] = ++workset->count;
    }
    return workset->slots[word] - 1;
}

static inline Bag workset_parts(const Workset *workset, uint32_t slot) {
    return subwords_of(workset->subwords, workset->words[slot]);
}

/* Returns a table with the vector of the word in each slot. */
float *workset_compose(const Workset *workset);

void workset_clear(Workset *workset);
void workset_close(Workset *workset);
