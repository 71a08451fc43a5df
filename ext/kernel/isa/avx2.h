/* AVX2 with FMA: Haswell, Zen and later. See simd.h. */
#pragma once

#include <immintrin.h>

enum { SIMD_REGISTERS = 16 };

INLINE Doubles load_widened(const float *from) {
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
}

INLINE float sum_floats(Floats lanes) {
    __m128 half = _mm256_castps256_ps128(lanes) + _mm256_extractf128_ps(lanes, 1);
    half += _mm_movehl_ps(half, half);
    return half[0] + half[1];
}
