/* A trained model as bytes. model.c states the format. */
#pragma once

#include "kernel/sgns.h"
#include "text/dictionary.h"

/* A view of a model's bytes, which need no alignment. */
typedef struct {
    uint64_t tokens;
    uint32_t size, epochs;
    int dim;
    Word options; /* JSON, which only the caller interprets */
    const uint8_t *entries, *losses, *centre, *text;
    const uint8_t *inputs, *outputs; /* `outputs` is NULL unless they were kept */
} Model;

/* Checks all the bytes, so that what follows cannot fail. */
bool model_read(Model *model, const void *bytes, size_t size, Error *error);

Word model_word(const Model *model, uint32_t id);
uint64_t model_count(const Model *model, uint32_t id);
float model_loss(const Model *model, uint32_t epoch);

/* A word's vector, as users get it: its input row less the centre. */
void model_vector(const Model *model, uint32_t id, float *vector);

/* A word's row of `inputs` or `outputs`. */
static inline const void *model_row(const Model *model, const uint8_t *table, uint32_t id) {
    return table + (size_t)id * (size_t)model->dim * sizeof(float);
}

typedef struct {
    uint64_t tokens;
    const WordList *words;
    const SgnsWeights *weights; /* model_check_size needs only their dim */
    const uint32_t *order;      /* the row of each word, or NULL if that is its number */
    bool with_outputs;
    uint32_t epochs;
    const float *losses, *centre;
    Word options;
} ModelParts;

/* Fails if the model would take more than `limit` bytes. */
bool model_check_size(const ModelParts *parts, size_t limit, Error *error);

/* Fills an empty buffer. */
bool model_write(const ModelParts *parts, Buffer *model, Error *error);
