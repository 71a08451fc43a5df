/* What the loops on codes, bounds and signs share. */
#pragma once

#include "kernel/codes.h"
#include "kernel/simd.h"

static const float COARSE_MIDDLE = 7.5F; /* of the 16 levels that share a coarse value */

INLINE Floats keep_first(Floats lanes, int count) {
    static const float ORDINALS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (Floats)((load_floats(ORDINALS) < (float)count) & (Ints)lanes);
}

INLINE Floats to_floats(Ints lanes) {
    return __builtin_convertvector(lanes, Floats);
}

INLINE Ints to_ints(Floats lanes) {
    return __builtin_convertvector(lanes, Ints);
}

INLINE Bytes load_bytes(const void *from) {
    return (Bytes)in_register(load_floats(from));
}

INLINE Bytes low_nibbles(Bytes lanes) {
    return lanes & 0x0F;
}

INLINE Bytes high_nibbles(Bytes lanes) {
    return (Bytes)((Shorts)lanes >> 4) & 0x0F;
}

/* The levels of the two elements that share a byte of each plane, from each lane's low byte. */
INLINE Ints low_levels(Ints coarse, Ints fine) {
    return (coarse & 0x0F) << 4 | (fine & 0x0F);
}

INLINE Ints high_levels(Ints coarse, Ints fine) {
    return (coarse & 0xF0) | (fine >> 4 & 0x0F);
}

/* A bit for each of the first `count` lanes that is not above its limit; NaN is not. */
INLINE unsigned lanes_within(Floats lanes, Floats limits, int count) {
    return ~lanes_above(lanes, limits) & ((1U << MIN(count, FLOAT_LANES)) - 1);
}
