/* Any CPU: the compiler maps 16-byte vectors to what the target always has. See simd.h. */
#pragma once

enum { SIMD_REGISTERS = 16 };

INLINE Doubles load_widened(const float *from) {
    return (Doubles){from[0], from[1]};
}

INLINE float sum_floats(Floats lanes) {
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}
