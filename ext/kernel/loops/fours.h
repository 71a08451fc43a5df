/* What the loops over consecutive rows of bytes share. They sum four rows at a time, so that each
 * load of the query serves several, and end with one row's sum in each lane. A load may run into
 * the next row, and the last four into the spare rows. */
#pragma once

#include "kernel/loops/nibbles.h"

enum { FOURS = FLOAT_LANES / 4, PREFETCH_AHEAD = 4096 };

INLINE Plane coarse_plane(const Run *run, int dim) {
    size_t bytes = code_bytes(dim);
    return (Plane){run->codes->coarse + run->first * bytes, run->next, bytes, run->count};
}

typedef struct {
    const uint8_t *rows;
    const uint8_t *ahead; /* as many bytes, to be fetched meanwhile */
    size_t bytes;
} Four;

INLINE Four four_at(Plane plane, int row) {
    size_t offset = (size_t)row * plane.bytes, ahead = offset + PREFETCH_AHEAD;
    size_t size = (size_t)plane.count * plane.bytes;
    return (Four){plane.start + offset,
                  ahead < size ? plane.start + ahead : plane.next + (ahead - size), plane.bytes};
}

/* Keeps pace with a loop that is `at` bytes into each row. */
INLINE void prefetch_four(Four four, size_t at) {
    UNROLL for (size_t line = 0; line < 4 * (size_t)SIMD_BYTES; line += CACHE_LINE) {
        __builtin_prefetch(four.ahead + 4 * at + line);
    }
}

INLINE Bytes load_row(Four four, size_t row, size_t at) {
    return load_bytes(four.rows + row * four.bytes + at);
}

/* Starts to add up the lanes of four rows' sums. */
INLINE Floats fold_four(const Ints sums[static 4]) {
    return add_neighbours(add_neighbours(to_floats(sums[0]), to_floats(sums[1]), 1),
                          add_neighbours(to_floats(sums[2]), to_floats(sums[3]), 1), 2);
}

/* Finishes that for FLOAT_LANES rows. */
INLINE Floats fold_fours(Floats sums[static FOURS]) {
    UNROLL for (int width = 4; width < FLOAT_LANES; width *= 2) {
        int pairs = FLOAT_LANES / width / 2;
        UNROLL for (int i = 0; i < pairs; i++) {
            sums[i] = add_neighbours(sums[2 * i], sums[2 * i + 1], width);
        }
    }
    return sums[0];
}

/* All ones in the first `count` bytes, which may be more than there are. */
INLINE Bytes first_bytes(size_t count) {
    static const uint64_t WINDOW[16] = {~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL, ~0ULL};
    return load_bytes((const uint8_t *)WINDOW + sizeof WINDOW / 2 - MIN(count, SIMD_BYTES));
}
