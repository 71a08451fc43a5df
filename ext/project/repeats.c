#include "project/repeats.h"

#include "base/checksum.h"
#include "base/memory.h"

bool merge_repeats(float *values, Matrix *rows, uint32_t *places, Progress *progress,
                   Error *error) {
    size_t dim = (size_t)rows->dim, slots = 2 * rows->count, size = dim * sizeof(float);
    uint32_t *table = allocate(slots, sizeof *table, error), distinct = 0; /* 1 + a place, or 0 */
    if (!table) return false;
    for (size_t i = 0; i < rows->count && progress_poll_every(256, i, progress, error); i++) {
        const float *row = matrix_row(*rows, i);
        size_t slot = (size_t)(checksum(row, size, 0) % slots);
        while (table[slot] && memcmp(matrix_row(*rows, table[slot] - 1), row, size) != 0)
            slot = (slot + 1) % slots;
        if (!table[slot]) {
            if (distinct < i) memcpy(values + distinct * dim, row, size);
            table[slot] = ++distinct;
        }
        places[i] = table[slot] - 1;
    }
    deallocate(table);
    rows->count = distinct;
    return !failed(error);
}

/* No row's place is after the row, so going backwards overwrites nothing that is still needed. */
void restore_repeats(void *items, size_t size, const uint32_t *places, size_t count) {
    char *bytes = items;
    while (count--)
        if (places[count] < count) memcpy(bytes + count * size, bytes + places[count] * size, size);
}
