/* Random vectors. In many dimensions any two are nearly at right angles, so a word that has one
 * matches itself and little else. Stored vectors depend on these very numbers. */
#pragma once

#include "base/random.h"

#include <math.h>
#include <string.h>

/* Fills a vector with uniform numbers, whose squares add up to about the square of `length`. */
static inline void random_direction(float *vector, int dim, float length, Random *random) {
    float scale = length * sqrtf(3 / (float)dim) / -INT16_MIN;
    for (int at = 0; at < dim; at += 4) {
        int16_t draws[4];
        memcpy(draws, &(uint64_t){random_next(random)}, sizeof draws);
        for (int i = 0; i < MIN(dim - at, 4); i++) vector[at + i] = scale * draws[i];
    }
}
