/* Hamming distances between vectors of packed bits. */
#pragma once

#include "kernel/codes.h"

typedef struct {
    int (*distance)(const uint8_t *a, const uint8_t *b, size_t bytes);

    /* Lists the rows within `limit` of the query, as positions in the plane and their distances,
     * and returns their number. The query needs CODE_PADDING bytes to spare. */
    int (*select)(const uint8_t *query, Plane plane, int limit, uint8_t *kept, int *distances);
} BitKernels;
