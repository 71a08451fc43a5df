/* What the sets with 16-byte vectors share: so few lanes are best written out. See simd.h. */
#pragma once

INLINE Ints load_octets(const uint8_t *from) {
    return (Ints){from[0], from[1], from[2], from[3]};
}

INLINE void store_octets(uint8_t *to, Ints lanes) {
    UNROLL for (int i = 0; i < 4; i++) to[i] = (uint8_t)lanes[i];
}

INLINE unsigned lanes_above(Floats a, Floats b) {
    Ints bits = (a > b) & (Ints){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}
