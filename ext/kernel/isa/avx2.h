/* AVX2 with FMA: Haswell, Zen and later. See simd.h. */
#pragma once

#include <immintrin.h>

enum { SIMD_REGISTERS = 16, HAS_BYTE_SHUFFLE = true };

INLINE Doubles load_widened(const float *from) {
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
}

INLINE Doubles add_product(Doubles sums, Doubles a, Doubles b) {
    return _mm256_fmadd_pd(a, b, sums);
}

INLINE float sum_floats(Floats lanes) {
    __m128 half = _mm256_castps256_ps128(lanes) + _mm256_extractf128_ps(lanes, 1);
    half += _mm_movehl_ps(half, half);
    return half[0] + half[1];
}

INLINE Ints load_octets(const uint8_t *from) {
    return (Ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
}

INLINE void store_octets(uint8_t *to, Ints lanes) {
    __m256i low = (__m256i)(lanes & 0xFF);
    __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
    _mm_storel_epi64((void *)to, _mm_packus_epi16(shorts, shorts));
}

INLINE Ints add_nibble_products(Ints sums, Bytes low, Bytes high, Bytes for_low, Bytes for_high) {
    __m256i shorts = _mm256_add_epi16(_mm256_maddubs_epi16((__m256i)low, (__m256i)for_low),
                                      _mm256_maddubs_epi16((__m256i)high, (__m256i)for_high));
    return sums + (Ints)_mm256_madd_epi16(shorts, _mm256_set1_epi16(1));
}

INLINE Ints add_differences(Ints sums, Bytes a, Bytes b) {
    return sums + (Ints)_mm256_sad_epu8((__m256i)a, (__m256i)b);
}

INLINE Bytes saturate(Ints a, Ints b, Ints c, Ints d) {
    return (Bytes)_mm256_packus_epi16(_mm256_packs_epi32((__m256i)a, (__m256i)b),
                                      _mm256_packs_epi32((__m256i)c, (__m256i)d));
}

INLINE Floats add_neighbours(Floats a, Floats b, int width) {
    if (width < 4) return _mm256_shuffle_ps(a, b, 0x88) + _mm256_shuffle_ps(a, b, 0xDD);
    return _mm256_blend_ps(a, b, 0xF0) + _mm256_permute2f128_ps(a, b, 0x21);
}

INLINE unsigned lanes_above(Floats a, Floats b) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ));
}

INLINE Bytes look_up(Bytes tables, Bytes nibbles) {
    return (Bytes)_mm256_shuffle_epi8((__m256i)tables, (__m256i)nibbles);
}
