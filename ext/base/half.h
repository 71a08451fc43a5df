/* IEEE 754 binary16. Both directions are free of branches, so loops over them vectorize. */
#pragma once

#include "base/common.h"

#include <string.h>

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t pick_bits(bool condition, uint32_t yes, uint32_t no) {
    uint32_t mask = 0 - (uint32_t)condition;
    return (yes & mask) | (no & ~mask);
}

static inline float half_to_float(uint16_t half) {
    uint32_t magnitude = half & 0x7FFFU;
    uint32_t normal = (magnitude << 13) + pick_bits(magnitude >= 0x7C00, 224 << 23, 112 << 23);
    uint32_t subnormal = float_bits((float)(int32_t)magnitude * 0x1p-24F);
    return float_from_bits((half & 0x8000U) << 16 |
                           pick_bits(magnitude < 0x400, subnormal, normal));
}

/* Rounds a finite value to the nearest half, ties to even; from 65520 up, that is an infinity. */
static inline uint16_t half_from_float(float value) {
    uint32_t magnitude = float_bits(value) & 0x7FFFFFFFU;
    uint32_t normal = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
    /* Beside 0.5, a float's last bit is worth the smallest half, so the addition rounds. */
    uint32_t subnormal = float_bits(float_from_bits(magnitude) + 0.5F) - float_bits(0.5F);
    uint32_t half = pick_bits(magnitude < 113U << 23, subnormal, MIN(normal, 0x7C00U));
    return (uint16_t)((float_bits(value) >> 16 & 0x8000) | half);
}
