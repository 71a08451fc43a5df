/* NEON, which every 64-bit Arm has. See simd.h. */
#pragma once

#include <arm_neon.h>

enum { SIMD_REGISTERS = 32 };

INLINE Doubles load_widened(const float *from) {
    return (Doubles)vcvt_f64_f32(vld1_f32(from));
}

INLINE float sum_floats(Floats lanes) {
    return vaddvq_f32((float32x4_t)lanes);
}
