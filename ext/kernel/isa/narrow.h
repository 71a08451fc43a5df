/* What the sets with 16-byte vectors share: so few lanes are best written out. See simd.h. */
#pragma once

INLINE Ints load_octets(const uint8_t *from) {
    return (Ints){from[0], from[1], from[2], from[3]};
}

INLINE void store_octets(uint8_t *to, Ints lanes) {
    UNROLL for (int i = 0; i < 4; i++) to[i] = (uint8_t)lanes[i];
}

INLINE Doubles widen_ints(HalfInts lanes) {
    return __builtin_convertvector(lanes, Doubles);
}

INLINE Doubles root_doubles(Doubles lanes) {
    return (Doubles){__builtin_sqrt(lanes[0]), __builtin_sqrt(lanes[1])};
}

INLINE Doubles greater_doubles(Doubles a, Doubles b) {
    return (Doubles){MAX(a[0], b[0]), MAX(a[1], b[1])};
}

INLINE unsigned lanes_above(Doubles lanes, double limit) {
    return (unsigned)(lanes[0] > limit) | (unsigned)(lanes[1] > limit) << 1;
}
