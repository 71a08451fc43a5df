#include "train/workset.h"

#include "kernel/kernel.h"

bool workset_open(Workset *workset, const SgnsWeights *weights, const Subwords *subwords,
                  size_t most, size_t copies, Error *error) {
    most = MIN(most, subwords->words);
    *workset = (Workset){
        weights,
        subwords,
        .slots = allocate(subwords->words, sizeof *workset->slots, error),
        .words = allocate(most, sizeof *workset->words, error),
        .rows = allocate_aligned(most * copies, weights->stride * sizeof(float), error),
    };
    return !failed(error);
}

float *workset_compose(const Workset *workset) {
    const float *table = workset->weights->inputs;
    size_t stride = workset->weights->stride;
    for (uint32_t slot = 0; slot < workset->count; slot++) {
        Bag next = workset_parts(workset, MIN(slot + 2, workset->count - 1));
        for (size_t i = 0; i < next.count; i++)
            prefetch_bytes(table + next.terms[i].row * stride, 2 * (size_t)CACHE_LINE);
        kernels.bags->gather(workset->rows + slot * stride, table, stride,
                             workset_parts(workset, slot));
    }
    return workset->rows;
}

void workset_clear(Workset *workset) {
    while (workset->count) workset->slots[workset->words[--workset->count]] = 0;
}

void workset_close(Workset *workset) {
    deallocate(workset->slots);
    deallocate(workset->words);
    free_aligned(workset->rows);
}
