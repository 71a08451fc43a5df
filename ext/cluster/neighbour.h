/* Rows, with the nearest other rows of each. */
#pragma once

#include "kernel/dense.h"

typedef struct {
    double squared; /* the distance; infinite in a place that no row filled */
    uint32_t row;
} Neighbour;

typedef struct {
    Matrix rows;
    size_t k;
    Neighbour *lists; /* k for each row, nearest first */
} Neighbourhoods;

static inline Neighbour *neighbours_of(Neighbourhoods near, size_t row) {
    return near.lists + row * near.k;
}
