/* Any CPU: the compiler maps 16-byte vectors to what the target always has. See simd.h. */
#pragma once

#include "kernel/isa/narrow.h"

enum { SIMD_REGISTERS = 16, HAS_BYTE_SHUFFLE = false };

INLINE Doubles load_widened(const float *from) {
    return (Doubles){from[0], from[1]};
}

INLINE Doubles add_product(Doubles sums, Doubles a, Doubles b) {
    return sums + a * b;
}

INLINE float sum_floats(Floats lanes) {
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

typedef int16_t SignedShorts __attribute__((vector_size(SIMD_BYTES)));

INLINE SignedShorts multiply_pairs(Bytes nibbles, Bytes factors) {
    SignedShorts odd = (SignedShorts)factors >> 8, even = (SignedShorts)((Shorts)factors << 8) >> 8;
    return ((SignedShorts)nibbles & 0xFF) * even + ((SignedShorts)nibbles >> 8) * odd;
}

INLINE Ints add_nibble_products(Ints sums, Bytes low, Bytes high, Bytes for_low, Bytes for_high) {
    Ints pairs = (Ints)(multiply_pairs(low, for_low) + multiply_pairs(high, for_high));
    return sums + (pairs >> 16) + (((pairs & 0xFFFF) ^ 0x8000) - 0x8000);
}

INLINE Ints add_differences(Ints sums, Bytes a, Bytes b) {
    Bytes negative = (Bytes)(a < b);
    Shorts gaps = (Shorts)(((a - b) ^ negative) - negative);
    Ints pairs = (Ints)((gaps & 0xFF) + (gaps >> 8));
    return sums + (pairs & 0xFFFF) + (pairs >> 16);
}

INLINE Bytes saturate(Ints a, Ints b, Ints c, Ints d) {
    const Ints all[] = {a, b, c, d};
    Bytes bytes = {0};
    for (int i = 0; i < SIMD_BYTES; i++) bytes[i] = (uint8_t)MIN(MAX(all[i / 4][i % 4], 0), 255);
    return bytes;
}

INLINE Floats add_neighbours(Floats a, Floats b, int width) {
    (void)width;
    return (Floats){a[0], a[2], b[0], b[2]} + (Floats){a[1], a[3], b[1], b[3]};
}

INLINE Bytes look_up(Bytes tables, Bytes nibbles) {
    Bytes found = {0};
    for (int i = 0; i < SIMD_BYTES; i++) found[i] = tables[nibbles[i]];
    return found;
}
