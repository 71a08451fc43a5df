/* A quick hash of bytes, for tables of words. Stored tables depend on its very values. */
#pragma once

#include "base/random.h"

#include <string.h>

/* From 1 to 8 bytes as a number, which differs for different bytes of the same length. */
static inline uint64_t pack_bytes(const uint8_t *bytes, size_t size) {
    if (size < 4) return (uint64_t)(bytes[0] | bytes[size / 2] << 8 | bytes[size - 1] << 16);
    uint32_t head, tail;
    memcpy(&head, bytes, sizeof head);
    memcpy(&tail, bytes + size - sizeof tail, sizeof tail);
    return (uint64_t)tail << 32 | head;
}

/* `size` is at least 1. Two strings of the same size up to 8 never collide. */
static inline uint64_t hash_bytes(const void *data, size_t size) {
    const uint8_t *bytes = data;
    uint64_t hash = size;
    for (; size > 8; bytes += 8, size -= 8)
        hash = (hash << 29 | hash >> 35) + random_mix(pack_bytes(bytes, 8) + size);
    return random_mix(hash ^ pack_bytes(bytes, size));
}
