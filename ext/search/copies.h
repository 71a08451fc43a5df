/* Rows with equal vectors, such as the embedding of an empty text.
 *
 * No bound can tell such rows apart, so a search near them would have to rerank every one, and
 * k-means can never split them. They are therefore recognised, and treated as one. */
#pragma once

#include "search/chunk.h"

/* A hash of the vector's bits, strong enough to stand for equality. */
uint64_t vector_fingerprint(const float *vector, int dim);

/* The distinct vectors of a matrix, numbered from 0: first the rare ones, then the frequent. */
typedef struct {
    Matrix rare;                /* one row for each; it may be the matrix itself */
    size_t rare_rows, frequent; /* rows that hold a rare vector; and distinct frequent vectors */
    uint32_t *numbers;          /* by row */
    float *storage;
} Distinct;

/* A vector is frequent if at least `often` rows hold it. It must be freed even if this fails. */
bool distinct_init(Distinct *distinct, Matrix vectors, size_t often, Error *error);
void distinct_free(Distinct *distinct);

/* Marks the rows whose codes suggest that they are copies of one vector. False if they are too few
 * to matter. */
bool copies_suspect(const Chunk *chunk, bool *is_copy);

/* A new chunk in which the marked rows, of which there is at least one, have become its Copies. */
Chunk *copies_collapse(const Chunk *chunk, const bool *is_copy, uint64_t fingerprint, Error *error);
