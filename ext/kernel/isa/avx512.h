/* AVX-512 with BW, DQ, VL and VNNI: Cascade Lake, Zen 4 and later. See simd.h. */
#pragma once

#include <immintrin.h>

enum { SIMD_REGISTERS = 32 };

INLINE Doubles load_widened(const float *from) {
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
}

INLINE float sum_floats(Floats lanes) {
    return _mm512_reduce_add_ps(lanes);
}
