/* Allocation that reports its own failure. */
#pragma once

#include "base/common.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* A zeroed array, to be released with deallocate(). */
void *allocate(size_t count, size_t size, Error *error);

/* The same for the cache, which outlives connections and so cannot use the host's memory. */
void *allocate_lasting(size_t count, size_t size, Error *error);

/* Releases what either gave, or a Buffer's bytes. NULL is accepted. */
void deallocate(void *memory);

/* A zeroed array that starts on a cache line, and on huge pages when it is large enough to gain.
 * Release it with free_aligned(). */
void *allocate_aligned(size_t count, size_t size, Error *error);
void free_aligned(void *memory);

/* Bytes that grow. A zeroed Buffer is empty and ready. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} Buffer;

bool buffer_grow(Buffer *buffer, size_t extra, Error *error);

/* Makes room for `extra` bytes after `size`, without counting them. */
static inline bool buffer_reserve(Buffer *buffer, size_t extra, Error *error) {
    return (buffer->bytes && extra <= buffer->capacity - buffer->size) ||
           buffer_grow(buffer, extra, error);
}

/* Adds `size` unset bytes, and returns where they start. */
static inline void *buffer_extend(Buffer *buffer, size_t size, Error *error) {
    if (!buffer_reserve(buffer, size, error)) return NULL;
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

static inline bool buffer_append(Buffer *buffer, const void *bytes, size_t size, Error *error) {
    void *end = buffer_extend(buffer, size, error);
    if (end && size) memcpy(end, bytes, size);
    return end != NULL;
}

/* Extends a buffer onto huge pages once it is large. They repay their cost if it is read often. */
void *buffer_extend_huge(Buffer *buffer, size_t size, Error *error);

bool buffer_equal(const Buffer *a, const Buffer *b);
void buffer_free(Buffer *buffer);
