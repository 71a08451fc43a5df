/* A model made of vectors from anywhere. */
#pragma once

#include "train/model.h"

/* A zeroed one is empty. */
typedef struct {
    Dictionary words;
    FloatArray vectors;
    int dim;
} Imported;

/* Every vector has the same `dim`. The word is not empty, and the count is at least 1. */
bool imported_add(Imported *imported, Word word, uint64_t count, const float *vector, int dim,
                  Error *error);

/* Fills an empty buffer. There is at least one word. */
bool imported_write(const Imported *imported, size_t limit, Buffer *model, Error *error);

void imported_free(Imported *imported);
