/* Allocation that reports its own failure. */
#pragma once

#include "base/common.h"
#include "base/error.h"

#include <stdlib.h>

/* A zeroed array, to be released with free(). */
void *allocate(size_t count, size_t size, Error *error);

/* A zeroed array that starts on a cache line, and on huge pages when it is large enough to gain.
 * Release it with free_aligned(). */
void *allocate_aligned(size_t count, size_t size, Error *error);
void free_aligned(void *memory);

/* Bytes that grow. A zeroed Buffer is empty and ready. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} Buffer;

/* Makes room for `extra` bytes after `size`, without counting them. */
bool buffer_reserve(Buffer *buffer, size_t extra, Error *error);

/* Adds `size` unset bytes, and returns where they start. */
void *buffer_extend(Buffer *buffer, size_t size, Error *error);

bool buffer_append(Buffer *buffer, const void *bytes, size_t size, Error *error);
bool buffer_equal(const Buffer *a, const Buffer *b);
void buffer_free(Buffer *buffer);

/* A Buffer as a growing array of `Type`. */
#define BUFFER_ITEMS(Type, buffer) ((Type *)(void *)(buffer)->bytes)
#define BUFFER_COUNT(Type, buffer) ((buffer)->size / sizeof(Type))
