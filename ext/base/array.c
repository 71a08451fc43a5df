#include "base/array.h"

bool array_grow(void *items, size_t count, size_t *capacity, size_t extra, size_t item_size,
                Error *error) {
    Buffer buffer = {.size = count * item_size, .capacity = *capacity * item_size};
    memcpy((void *)&buffer.bytes, items, sizeof buffer.bytes);
    if (extra > SIZE_MAX / item_size) return fail_memory(error);
    if (!buffer_grow(&buffer, MAX(extra, 1) * item_size, error)) return false;
    memcpy(items, (void *)&buffer.bytes, sizeof buffer.bytes);
    *capacity = buffer.capacity / item_size;
    return true;
}
