/* The distinct vectors of a matrix. k-means can never separate equal rows, so it is shown each
 * vector once. */
#pragma once

#include "base/memory.h"
#include "kernel/dense.h"

/* A hash of the vector's bits, strong enough to stand for equality. */
uint64_t vector_fingerprint(const float *vector, int dim);

/* The vectors are numbered from 0: first the rare ones, then the frequent. */
typedef struct {
    Matrix rare;                /* one row for each; it may be the matrix itself */
    size_t rare_rows, frequent; /* rows that hold a rare vector; and distinct frequent vectors */
    uint32_t *numbers;          /* by row */
    float *storage;
} Distinct;

/* A vector is frequent if at least `often` rows hold it. It must be freed even if this fails. */
bool distinct_init(Distinct *distinct, Matrix vectors, size_t often, Error *error);
void distinct_free(Distinct *distinct);
