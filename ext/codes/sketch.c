#include "codes/sketch.h"

#include "base/checksum.h"
#include "base/half.h"
#include "codes/rowset.h"

#include <math.h>

/* Rows are counted this many at a time, which the compiler vectorises, and most counts are zero. */
enum { STRETCH = 64 };

uint32_t sketch_mark_number(double number) {
    uint32_t bits = float_bits((float)number + 0.0F); /* the addition turns -0 into 0 */
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

uint32_t sketch_mark_bytes(const void *bytes, size_t size) {
    uint32_t first = sketch_mark_number(INFINITY) + 1;
    return first + (uint32_t)(checksum(bytes, size, 0) % (UINT32_MAX - first));
}

size_t sketch_memory(size_t rows) {
    return sizeof(Sketch) + rows * (sizeof(int64_t) + sizeof(uint32_t));
}

Sketch *sketch_new(const int64_t *rowids, const uint32_t *marks, size_t rows, Error *error) {
    Sketch *sketch = allocate_lasting(1, sketch_memory(rows), error);
    if (!sketch) return NULL;
    *sketch = (Sketch){{.memory = sketch_memory(rows)}, rows, (uint32_t *)(sketch->rowids + rows)};
    for (size_t i = 0; i < rows; i++) {
        sketch->rowids[i] = rowids[i];
        sketch->marks[i] = marks[i];
    }
    return sketch;
}

static bool in_range(uint32_t mark, MarkRange range) {
    return mark - range.least <= range.greatest - range.least;
}

static uint32_t count_stretch(const Sketch *sketch, size_t first, MarkRange range) {
    uint32_t count = 0;
    for (size_t i = first; i < MIN(first + STRETCH, sketch->rows); i++)
        count += in_range(sketch->marks[i], range);
    return count;
}

bool sketch_select(const Sketch *sketch, MarkRange range, size_t most, Rowids *rowids,
                   Error *error) {
    rowids->count = 0;
    for (size_t first = 0; range.least <= range.greatest && first < sketch->rows;
         first += STRETCH) {
        size_t left = count_stretch(sketch, first, range);
        if (rowids->count + left > most) return false;
        for (size_t i = first; left > 0; i++) {
            if (!in_range(sketch->marks[i], range)) continue;
            if (!array_push(rowids, sketch->rowids[i], error)) return false;
            left--;
        }
    }
    return true;
}
