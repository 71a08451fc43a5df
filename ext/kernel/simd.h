/* What the loops are written in: the compiler's vector types, whose operators work lane by lane,
 * and a thin header for each instruction set with the few things that have no operator. */
#pragma once

#include "base/common.h"

#include <string.h>

/* The Makefile compiles each file in loops/ once for each set, with KERNEL_SET naming it. */
#ifndef KERNEL_SET
#define KERNEL_SET baseline
#endif
#define KERNEL_JOIN(family, set) family##_##set
#define KERNEL_EXPAND(family, set) KERNEL_JOIN(family, set)
#define KERNEL_NAME(family) KERNEL_EXPAND(family, KERNEL_SET)

#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__ /* given a count, it unrolls before inlining has made the bound a constant */
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif

enum {
    SET_baseline = 16,
    SET_neon = 16,
    SET_avx2 = 32,
    SET_avx512 = 64,
    SIMD_BYTES = KERNEL_NAME(SET),
    FLOAT_LANES = SIMD_BYTES / sizeof(float),
    DOUBLE_LANES = SIMD_BYTES / sizeof(double),
};

typedef float Floats __attribute__((vector_size(SIMD_BYTES)));
typedef double Doubles __attribute__((vector_size(SIMD_BYTES)));
typedef int32_t Ints __attribute__((vector_size(SIMD_BYTES)));
typedef uint32_t Words __attribute__((vector_size(SIMD_BYTES)));
typedef uint16_t Shorts __attribute__((vector_size(SIMD_BYTES)));
typedef uint8_t Bytes __attribute__((vector_size(SIMD_BYTES)));

/* Each of these defines:
 *   SIMD_REGISTERS      how many vector registers there are
 *   load_widened(p)     DOUBLE_LANES floats, as doubles
 *   add_product(sums, a, b)  sums + a * b in doubles, fused if the set can
 *   load_octets(p)      FLOAT_LANES bytes, as ints; store_octets(p, v) stores each int's low byte
 *   lanes_above(a, b)   a bit for each lane where a > b
 *   look_up(t, i)       t[i] within each 16 bytes; one instruction if HAS_BYTE_SHUFFLE
 *   add_nibble_products(sums, low, high, for_low, for_high)
 *                       adds bytes under 64 times signed bytes, each product to some lane
 *   add_differences(sums, a, b)  adds |a - b| of each pair of bytes to some lane
 *   saturate(a, b, c, d)  each 16 bytes get their ints of a, b, c and d, clamped to 0...255
 *   add_neighbours(a, b, width)  a round of adding up several vectors at once: after rounds of
 *                       width 1, 2, 4... over pairs in order, lane i has the sum of vector i
 *   sum_floats(v)       the sum of the lanes */
#if defined(KERNEL_avx512)
#include "kernel/isa/avx512.h"
#elif defined(KERNEL_avx2)
#include "kernel/isa/avx2.h"
#elif defined(KERNEL_neon)
#include "kernel/isa/neon.h"
#else
#include "kernel/isa/baseline.h"
#endif

INLINE Floats load_floats(const float *from) {
    Floats lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

INLINE void store_floats(float *to, Floats lanes) {
    memcpy(to, &lanes, sizeof lanes);
}

INLINE Floats splat(float value) {
    return value - (Floats){0};
}

/* Lanes of `yes` where a comparison's `mask` is set, and of `no` elsewhere. */
INLINE Floats choose(Ints mask, Floats yes, Floats no) {
    return (Floats)((mask & (Ints)yes) | (~mask & (Ints)no));
}

/* Stops the compiler from loading a value again for each use, as it likes to on x86. */
INLINE Floats in_register(Floats lanes) {
#ifdef __x86_64__
    __asm__("" : "+v"(lanes));
#endif
    return lanes;
}
