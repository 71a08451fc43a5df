/* AVX-512 with BW, DQ, VL and VNNI: Cascade Lake, Zen 4 and later. See simd.h. */
#pragma once

#include <immintrin.h>

enum { SIMD_REGISTERS = 32, HAS_BYTE_SHUFFLE = true };

INLINE Doubles load_widened(const float *from) {
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
}

INLINE Doubles add_product(Doubles sums, Doubles a, Doubles b) {
    return _mm512_fmadd_pd(a, b, sums);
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

INLINE Ints add_nibble_products(Ints sums, Bytes low, Bytes high, Bytes for_low, Bytes for_high) {
    __m512i some = _mm512_dpbusd_epi32((__m512i)sums, (__m512i)low, (__m512i)for_low);
    return (Ints)_mm512_dpbusd_epi32(some, (__m512i)high, (__m512i)for_high);
}

INLINE Ints add_differences(Ints sums, Bytes a, Bytes b) {
    return sums + (Ints)_mm512_sad_epu8((__m512i)a, (__m512i)b);
}

INLINE Bytes saturate(Ints a, Ints b, Ints c, Ints d) {
    return (Bytes)_mm512_packus_epi16(_mm512_packs_epi32((__m512i)a, (__m512i)b),
                                      _mm512_packs_epi32((__m512i)c, (__m512i)d));
}

INLINE Floats add_neighbours(Floats a, Floats b, int width) {
    if (width < 4) return _mm512_shuffle_ps(a, b, 0x88) + _mm512_shuffle_ps(a, b, 0xDD);
    return _mm512_shuffle_f32x4(a, b, 0x88) + _mm512_shuffle_f32x4(a, b, 0xDD);
}

INLINE unsigned lanes_above(Floats a, Floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
}

INLINE Bytes look_up(Bytes tables, Bytes nibbles) {
    return (Bytes)_mm512_shuffle_epi8((__m512i)tables, (__m512i)nibbles);
}
