#include "sqlite/allocator.h"

#include "sqlite/host.h"

enum { LARGEST_ALLOCATION = 0x7FFFFE00 }; /* SQLite refuses the last 256 bytes below 2 GB */

static void *resize(void *memory, size_t size) {
    return sqlite3_realloc64(memory, size);
}

static void release(void *memory) {
    sqlite3_free(memory);
}

static size_t room(void) {
    uint64_t limit = (uint64_t)sqlite3_hard_heap_limit64(-1);
    if (!limit) return SIZE_MAX;
    uint64_t used = (uint64_t)sqlite3_memory_used();
    return used < limit ? (size_t)MIN(limit - used, SIZE_MAX) : 0;
}

/* Setting a hard limit lowers the soft one to it. */
static size_t soft_limit(void) {
    uint64_t limit = (uint64_t)sqlite3_soft_heap_limit64(-1);
    return limit ? (size_t)MIN(limit, SIZE_MAX) : SIZE_MAX;
}

const HostAllocator SQLITE_ALLOCATOR = {resize, release, LARGEST_ALLOCATION, room, soft_limit};
