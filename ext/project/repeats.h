/* Sets equal rows aside. They would fill each other's lists of neighbours, and form an island. */
#pragma once

#include "base/progress.h"
#include "kernel/dense.h"

/* Moves the distinct rows to the front of their `values`, in order, and sets where each went. */
bool merge_repeats(float *values, Matrix *rows, uint32_t *places, Progress *progress, Error *error);

/* Spreads an item of `size` bytes for each distinct row out to one for each of all the rows. */
void restore_repeats(void *items, size_t size, const uint32_t *places, size_t count);
