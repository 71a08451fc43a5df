#include "train/batch.h"

#include "kernel/kernel.h"

#include <math.h>

_Static_assert((int)PANEL == SGNS_ROW_FLOATS && BATCH_PAIRS % PANEL == 0, "rows are whole panels");

/* Keeps a division by the length of a vanishing vector finite. */
static const float TINY = 1e-12F;

static float *allocate_floats(size_t count, Error *error) {
    return allocate_aligned(count, sizeof(float), error);
}

bool batch_open(Batch *batch, const SgnsWeights *weights, const Subwords *subwords,
                Objective objective, size_t longest, Error *error) {
    size_t terms = BATCH_PAIRS * longest, stride = weights->stride;
    *batch = (Batch){
        .objective = objective,
        .terms = allocate(terms, sizeof(Addend), error),
        .uses = allocate(terms, sizeof(Addend), error),
        .places = allocate(terms, sizeof(uint32_t), error),
        .vectors = allocate_floats(2 * stride * BATCH_PAIRS, error),
        .gradients = allocate_floats(2 * stride * BATCH_PAIRS, error),
        .scores = allocate_floats((size_t)BATCH_PAIRS * BATCH_PAIRS, error),
        .turned = allocate_floats((size_t)BATCH_PAIRS * BATCH_PAIRS, error),
        .panels = allocate_floats((stride + 1) * (BATCH_PAIRS + 1), error),
    };
    return workset_open(&batch->words, weights, subwords, BATCH_WORDS + longest, 1, error);
}

static void end_bag(Batch *batch) {
    uint32_t begin = batch->starts[batch->bags], end = batch->starts[batch->bags + 1];
    for (uint32_t i = begin; batch->objective.temperature > 0 && i < end; i++)
        batch->terms[i].weight = sqrtf(batch->terms[i].weight);
    if (++batch->bags < 2 * (size_t)BATCH_PAIRS) batch->starts[batch->bags + 1] = end;
}

void batch_end_query(Batch *batch) {
    end_bag(batch);
}

void batch_end_target(Batch *batch, uint32_t group) {
    batch->groups[batch->bags / 2] = group;
    end_bag(batch);
}

static size_t stride_of(const Batch *batch) {
    return batch->words.weights->stride;
}

/* The row of a bag among the vectors or the gradients. */
static uint32_t row_of(size_t bag) {
    return (uint32_t)(bag % 2 * BATCH_PAIRS + bag / 2);
}

static void sum_bags(Batch *batch) {
    const float *words = workset_compose(&batch->words);
    size_t stride = stride_of(batch);
    for (size_t i = 0; i < batch->bags; i++) {
        Bag bag = {batch->terms + batch->starts[i], batch->starts[i + 1] - batch->starts[i]};
        float *vector = batch->vectors + row_of(i) * stride;
        float square = kernels.bags->gather(vector, words, stride, bag);
        float temperature = batch->objective.temperature;
        batch->scales[i] = temperature > 0 ? 1 / sqrtf(square * temperature + TINY) : 1;
        kernels.bags->gather(vector, vector, stride, (Bag){&(Addend){0, batch->scales[i]}, 1});
    }
}

/* Leaves the gradient of the loss by each score in `scores`, and the transpose in `turned`. Both
 * have `pairs` columns. */
static float grade(const Batch *batch, size_t pairs) {
    size_t stride = stride_of(batch), width = round_up(pairs, PANEL);
    const float *targets = batch->vectors + BATCH_PAIRS * stride;
    for (size_t column = 0; column < width; column++)
        panels_set(batch->panels, column, column < pairs ? 0 : -INFINITY,
                   targets + MIN(column, pairs - 1) * stride, 1, (int)stride);
    kernels.dense->multiply((Matrix){batch->vectors, pairs, (int)stride}, batch->panels, width,
                            batch->scores);
    float loss = 0;
    for (size_t i = 0; i < pairs; i++) {
        float *scores = batch->scores + i * width, own = scores[i];
        for (size_t k = 0; k < pairs; k++)
            scores[k] = batch->groups[k] == batch->groups[i] ? -INFINITY : scores[k];
        scores[i] = own;
        loss += kernels.bags->softmax(scores, width) - own;
        scores[i] -= 1;
        for (size_t k = 0; k < pairs; k++) batch->turned[k * pairs + i] = scores[k];
        memmove(batch->scores + i * pairs, scores, pairs * sizeof *scores);
    }
    return loss;
}

/* out = factors x rows, for a square of `count` factors. */
static void mix_rows(const Batch *batch, const float *factors, const float *rows, size_t count,
                     float *out) {
    size_t stride = stride_of(batch);
    float *panel = batch->panels;
    for (size_t column = 0; column < stride; column += PANEL) {
        memset(panel, 0, PANEL * sizeof *panel);
        panel += PANEL;
        for (size_t row = 0; row < count; row++, panel += PANEL)
            memcpy(panel, rows + row * stride + column, PANEL * sizeof *panel);
    }
    kernels.dense->multiply((Matrix){factors, count, (int)count}, batch->panels, stride, out);
}

/* Turns the gradients by the scaled vectors into those by the bags' sums. A change along a vector
 * does nothing to its cosines. */
static void undo_scaling(const Batch *batch) {
    size_t stride = stride_of(batch);
    const Objective *objective = &batch->objective;
    for (size_t i = 0; i < batch->bags; i++) {
        const float *vector = batch->vectors + row_of(i) * stride;
        float *gradient = batch->gradients + row_of(i) * stride, scale = batch->scales[i];
        float along =
            objective->temperature * (float)kernels.measure->dot(gradient, vector, (int)stride);
        float share = objective->decay / scale - along * scale;
        for (size_t at = 0; at < stride; at++)
            gradient[at] = gradient[at] * scale + vector[at] * share;
    }
}

/* A counting sort of the terms by slot. */
static void list_uses(const Batch *batch) {
    uint32_t *places = batch->places;
    memset(places, 0, batch->words.count * sizeof *places);
    for (uint32_t i = 0; i < batch->starts[batch->bags]; i++) places[batch->terms[i].row]++;
    for (uint32_t slot = 0, start = 0; slot < batch->words.count; slot++) {
        start += places[slot];
        places[slot] = start - places[slot];
    }
    for (size_t bag = 0; bag < batch->bags; bag++)
        for (uint32_t i = batch->starts[bag]; i < batch->starts[bag + 1]; i++)
            batch->uses[places[batch->terms[i].row]++] =
                (Addend){row_of(bag), batch->terms[i].weight};
}

static void move_word(const Batch *batch, uint32_t slot) {
    size_t stride = stride_of(batch);
    uint32_t first = slot ? batch->places[slot - 1] : 0;
    float *gradient = batch->vectors; /* which has been used, and is in the cache */
    float square = kernels.bags->gather(gradient, batch->gradients, stride,
                                        (Bag){batch->uses + first, batch->places[slot] - first});
    Bag parts = workset_parts(&batch->words, slot);
    Addend moves[MAX_PARTS];
    for (size_t i = 0; i < parts.count; i++) {
        Addend part = parts.terms[i];
        float sum = batch->objective.squares[part.row] += part.weight * part.weight * square;
        moves[i] = (Addend){part.row, -batch->objective.rate * part.weight / sqrtf(sum + TINY)};
    }
    kernels.bags->scatter(batch->words.weights->inputs, stride, (Bag){moves, parts.count},
                          gradient);
}

float batch_descend(Batch *batch) {
    size_t pairs = batch->bags / 2, half = BATCH_PAIRS * stride_of(batch);
    sum_bags(batch);
    float loss = grade(batch, pairs);
    mix_rows(batch, batch->scores, batch->vectors + half, pairs, batch->gradients);
    mix_rows(batch, batch->turned, batch->vectors, pairs, batch->gradients + half);
    undo_scaling(batch);
    list_uses(batch);
    for (uint32_t slot = 0; slot < batch->words.count; slot++) move_word(batch, slot);
    workset_clear(&batch->words);
    batch->bags = batch->starts[1] = 0;
    return loss;
}

void batch_close(Batch *batch) {
    workset_close(&batch->words);
    deallocate(batch->terms);
    deallocate(batch->uses);
    deallocate(batch->places);
    free_aligned(batch->vectors);
    free_aligned(batch->gradients);
    free_aligned(batch->scores);
    free_aligned(batch->turned);
    free_aligned(batch->panels);
}
