/* Counts the bits in which two vectors differ, a nibble at a time. */
#include "kernel/bits.h"
#include "kernel/loops/fours.h"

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
    for (uint64_t left, right; at + sizeof left <= bytes; at += sizeof left) {
        memcpy(&left, a + at, sizeof left);
        memcpy(&right, b + at, sizeof right);
        total += __builtin_popcountll(left ^ right);
    }
    for (; at < bytes; at++) total += __builtin_popcount(a[at] ^ b[at]);
    return total;
}

INLINE Floats compare_four(const uint8_t *query, Four four, Bytes counts) {
    Ints sums[4] = {0};
    size_t at = 0;
    do {
        Bytes wanted = load_bytes(query + at), mask = first_bytes(four.bytes - at) & 0x0F;
        prefetch_four(four, at);
        UNROLL for (size_t row = 0; row < 4; row++) {
            sums[row] = add_bits(sums[row], load_row(four, row, at) ^ wanted, mask, counts);
        }
    } while ((at += SIMD_BYTES) < four.bytes);
    return fold_four(sums);
}

static int select_rows(const uint8_t *query, Plane plane, int limit, uint8_t *kept,
                       int *distances) {
    Bytes counts = nibble_counts();
    int found = 0;
    for (int at = 0; at < plane.count; at += FLOAT_LANES) {
        Floats sums[FOURS] = {0};
        UNROLL for (int i = 0; i < FOURS; i++) {
            if (at + 4 * i < plane.count)
                sums[i] = compare_four(query, four_at(plane, at + 4 * i), counts);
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

const BitKernels KERNEL_NAME(bits) = {distance, select_rows};
