/* The few definitions that every layer needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored formats are little-endian");

enum { MAX_DIM = 65536 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

static inline size_t divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline size_t round_up(size_t value, size_t multiple) {
    return divide_up(value, multiple) * multiple;
}

enum { CACHE_LINE = 64 };

static inline void prefetch_bytes(const void *start, size_t size) {
    if (!start) return;
    const char *line = (const char *)start - (uintptr_t)start % CACHE_LINE;
    for (; line < (const char *)start + size; line += CACHE_LINE) __builtin_prefetch(line);
}
