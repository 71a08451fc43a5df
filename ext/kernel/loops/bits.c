/* Counts the bits in which two vectors differ. */
#include "kernel/bits.h"
#include "kernel/loops/fours.h"

enum { WORD = sizeof(uint64_t), FEW_WORDS = 6 };

INLINE uint64_t load_word(const uint8_t *from) {
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

INLINE Bytes count_slowly(Bytes nibbles) {
    Shorts pairs = (Shorts)nibbles - ((Shorts)nibbles >> 1 & 0x0505);
    return (Bytes)((pairs & 0x0303) + (pairs >> 2 & 0x0303));
}

/* The counts of the 16 nibbles, for every 16 bytes of a register. */
INLINE Bytes nibble_counts(void) {
    Bytes nibbles = {0};
    for (int i = 0; i < SIMD_BYTES; i++) nibbles[i] = (uint8_t)(i % 16);
    return count_slowly(nibbles);
}

/* Adds the set bits of the bytes whose `mask` is 0x0F. The difference between 4 + low and 4 - high
 * is their sum, so the instruction that widens the counts also adds them. */
INLINE Ints add_bits(Ints sums, Bytes lanes, Bytes mask, Bytes counts) {
    Bytes low = lanes & mask, high = (Bytes)((Shorts)lanes >> 4) & mask;
    if (HAS_BYTE_SHUFFLE)
        return add_differences(sums, look_up(4 + counts, low), look_up(4 - counts, high));
    return add_differences(sums, count_slowly(low) + count_slowly(high), (Bytes){0});
}

static int distance(const uint8_t *a, const uint8_t *b, size_t bytes) {
    Ints sums = {0};
    Bytes counts = nibble_counts();
    size_t at = 0;
    for (; at + SIMD_BYTES <= bytes; at += SIMD_BYTES)
        sums = add_bits(sums, load_bytes(a + at) ^ load_bytes(b + at), 0x0F + (Bytes){0}, counts);
    int total = (int)sum_floats(to_floats(sums));
    for (; at + WORD <= bytes; at += WORD)
        total += __builtin_popcountll(load_word(a + at) ^ load_word(b + at));
    for (; at < bytes; at++) total += __builtin_popcount(a[at] ^ b[at]);
    return total;
}

INLINE void add_four(Ints sums[static 4], const uint8_t *query, Four four, size_t at, Bytes mask,
                     Bytes counts) {
    Bytes wanted = load_bytes(query + at);
    prefetch_four(four, at);
    UNROLL for (size_t row = 0; row < 4; row++) {
        sums[row] = add_bits(sums[row], load_row(four, row, at) ^ wanted, mask, counts);
    }
}

INLINE Floats compare_four(const uint8_t *query, Four four, Bytes last_mask, Bytes counts) {
    Ints sums[4] = {0};
    size_t last = (four.bytes - 1) / SIMD_BYTES * SIMD_BYTES;
    for (size_t at = 0; at < last; at += SIMD_BYTES)
        add_four(sums, query, four, at, 0x0F + (Bytes){0}, counts);
    add_four(sums, query, four, last, last_mask, counts);
    return fold_four(sums);
}

static int select_long(const uint8_t *query, Plane plane, int limit, uint8_t *kept,
                       int *distances) {
    Bytes counts = nibble_counts();
    Bytes last_mask = first_bytes((plane.bytes - 1) % SIMD_BYTES + 1) & 0x0F;
    int found = 0;
    for (int at = 0; at < plane.count; at += FLOAT_LANES) {
        Floats sums[FOURS] = {0};
        UNROLL for (int i = 0; i < FOURS; i++) {
            if (at + 4 * i < plane.count)
                sums[i] = compare_four(query, four_at(plane, at + 4 * i), last_mask, counts);
        }
        Floats apart = fold_fours(sums);
        for (unsigned near = lanes_within(apart, splat((float)limit), plane.count - at); near;
             near &= near - 1) {
            int lane = __builtin_ctz(near);
            kept[found] = (uint8_t)(at + lane);
            distances[found++] = (int)apart[lane];
        }
    }
    return found;
}

/* Rows of a few words would leave registers half empty, so each word is counted by itself. */
INLINE int select_short(const uint8_t *query, Plane plane, size_t words, int limit, uint8_t *kept,
                        int *distances) {
    uint64_t wanted[FEW_WORDS], last_mask = UINT64_MAX >> 8 * (words * WORD - plane.bytes);
    UNROLL for (size_t i = 0; i < words; i++) wanted[i] = load_word(query + i * WORD);
    const uint8_t *row = plane.start;
    int found = 0;
    for (int at = 0; at < plane.count; at++, row += plane.bytes) {
        int apart = 0;
        __builtin_prefetch(plane.next + (row - plane.start));
        UNROLL for (size_t i = 0; i < words; i++) {
            uint64_t differing = load_word(row + i * WORD) ^ wanted[i];
            apart += __builtin_popcountll(i + 1 < words ? differing : differing & last_mask);
        }
        if (__builtin_expect(apart > limit, true)) continue;
        kept[found] = (uint8_t)at;
        distances[found++] = apart;
    }
    return found;
}

static int select_rows(const uint8_t *query, Plane plane, int limit, uint8_t *kept,
                       int *distances) {
    switch (divide_up(plane.bytes, WORD)) {
    case 1: return select_short(query, plane, 1, limit, kept, distances);
    case 2: return select_short(query, plane, 2, limit, kept, distances);
    case 3: return select_short(query, plane, 3, limit, kept, distances);
    case 4: return select_short(query, plane, 4, limit, kept, distances);
    case 5: return select_short(query, plane, 5, limit, kept, distances);
    case FEW_WORDS: return select_short(query, plane, FEW_WORDS, limit, kept, distances);
    default: return select_long(query, plane, limit, kept, distances);
    }
}

const BitKernels KERNEL_NAME(bits) = {distance, select_rows};
