/* NEON, which every 64-bit Arm has. See simd.h. */
#pragma once

#include "kernel/isa/narrow.h"

#include <arm_neon.h>

enum { SIMD_REGISTERS = 32, HAS_BYTE_SHUFFLE = true };

INLINE Doubles load_widened(const float *from) {
    return (Doubles)vcvt_f64_f32(vld1_f32(from));
}

INLINE Doubles add_product(Doubles sums, Doubles a, Doubles b) {
    return (Doubles)vfmaq_f64((float64x2_t)sums, (float64x2_t)a, (float64x2_t)b);
}

INLINE float sum_floats(Floats lanes) {
    return vaddvq_f32((float32x4_t)lanes);
}

INLINE Ints add_nibble_products(Ints sums, Bytes low, Bytes high, Bytes for_low, Bytes for_high) {
    int8x16_t a = (int8x16_t)low, b = (int8x16_t)high;
    int8x16_t for_a = (int8x16_t)for_low, for_b = (int8x16_t)for_high;
    int16x8_t shorts = vmlal_high_s8(vmull_s8(vget_low_s8(a), vget_low_s8(for_a)), a, for_a);
    shorts = vmlal_high_s8(vmlal_s8(shorts, vget_low_s8(b), vget_low_s8(for_b)), b, for_b);
    return (Ints)vpadalq_s16((int32x4_t)sums, shorts);
}

INLINE Ints add_differences(Ints sums, Bytes a, Bytes b) {
    return (Ints)vpadalq_u16((uint32x4_t)sums, vpaddlq_u8(vabdq_u8((uint8x16_t)a, (uint8x16_t)b)));
}

INLINE Bytes saturate(Ints a, Ints b, Ints c, Ints d) {
    uint16x8_t low = vqmovun_high_s32(vqmovun_s32((int32x4_t)a), (int32x4_t)b);
    uint16x8_t high = vqmovun_high_s32(vqmovun_s32((int32x4_t)c), (int32x4_t)d);
    return (Bytes)vqmovn_high_u16(vqmovn_u16(low), high);
}

INLINE Floats add_neighbours(Floats a, Floats b, int width) {
    (void)width;
    return (Floats)vpaddq_f32((float32x4_t)a, (float32x4_t)b);
}

INLINE Bytes look_up(Bytes tables, Bytes nibbles) {
    return (Bytes)vqtbl1q_u8((uint8x16_t)tables, (uint8x16_t)nibbles);
}
