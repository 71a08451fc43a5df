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

INLINE Ints load_octets(const uint8_t *from) {
    return (Ints)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
}

INLINE void store_octets(uint8_t *to, Ints lanes) {
    _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8((__m512i)lanes));
}

INLINE Doubles widen_ints(HalfInts lanes) {
    return _mm512_cvtepi32_pd((__m256i)lanes);
}

INLINE Ints add_nibble_products(Ints sums, Bytes low, Bytes high, Bytes for_low, Bytes for_high) {
    __m512i some = _mm512_dpbusd_epi32((__m512i)sums, (__m512i)low, (__m512i)for_low);
    return (Ints)_mm512_dpbusd_epi32(some, (__m512i)high, (__m512i)for_high);
}

INLINE FourInts sum_four(const Ints lanes[4]) {
    __m512i a = (__m512i)lanes[0], b = (__m512i)lanes[1];
    __m512i c = (__m512i)lanes[2], d = (__m512i)lanes[3];
    __m512i ab = _mm512_add_epi32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
    __m512i cd = _mm512_add_epi32(_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
    __m512i all = _mm512_add_epi32(_mm512_unpacklo_epi64(ab, cd), _mm512_unpackhi_epi64(ab, cd));
    __m256i half = _mm256_add_epi32(_mm512_castsi512_si256(all), _mm512_extracti64x4_epi64(all, 1));
    return (FourInts)_mm_add_epi32(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
}

INLINE Doubles root_doubles(Doubles lanes) {
    return _mm512_sqrt_pd(lanes);
}

INLINE Doubles greater_doubles(Doubles a, Doubles b) {
    return _mm512_max_pd(a, b);
}

INLINE unsigned lanes_above(Doubles lanes, double limit) {
    return _mm512_cmp_pd_mask(lanes, _mm512_set1_pd(limit), _CMP_GT_OQ);
}

INLINE Floats add_neighbours(Floats a, Floats b, int width) {
    if (width < 4) return _mm512_shuffle_ps(a, b, 0x88) + _mm512_shuffle_ps(a, b, 0xDD);
    return _mm512_shuffle_f32x4(a, b, 0x88) + _mm512_shuffle_f32x4(a, b, 0xDD);
}
