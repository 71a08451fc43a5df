/* SplitMix64 (Steele, Lea and Flood, 2014): any seed is good, and a draw takes a few cycles. */
#pragma once

#include "base/common.h"

typedef struct {
    uint64_t state;
} Random;

/* Scrambles a number one to one. It also serves as a hash, and to derive one seed from another. */
static inline uint64_t random_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static inline uint64_t random_next(Random *random) {
    return random_mix(random->state += 0x9E3779B97F4A7C15U);
}

/* Within [0, limit). */
static inline uint32_t random_below(Random *random, uint32_t limit) {
    return (uint32_t)(((random_next(random) >> 32) * limit) >> 32);
}

/* Within [0, 1). */
static inline float random_unit(Random *random) {
    return (float)(random_next(random) >> 40) * 0x1p-24F;
}
