#include "base/blocks.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

typedef enum { FROM_HOST, FROM_LIBC, LASTING } Source;

/* It lies just before the block. */
typedef struct Header {
    union {
        size_t size;
        struct Header *next; /* once it waits to be released */
    };
    Source source;
    uint32_t offset; /* of the block, in the memory that its source gave */
} Header;

enum {
    ALIGNMENT = _Alignof(max_align_t),
    OVERHEAD = sizeof(Header) + ALIGNMENT,
};

static const HostAllocator *_Atomic host;
static _Thread_local bool is_worker;
static atomic_size_t libc_bytes; /* in blocks that are FROM_LIBC */
static Header *_Atomic waiting;  /* the host's blocks that workers have freed */

/* What the host last said, for workers, which cannot ask it. */
static atomic_size_t known_room = SIZE_MAX, known_soft_limit = SIZE_MAX;

void blocks_use_host(const HostAllocator *allocator) {
    host = allocator;
}

static bool may_call_host(void) {
    return host && !is_worker;
}

static size_t host_room(void) {
    if (may_call_host()) known_room = host->room();
    return known_room;
}

size_t blocks_soft_limit(void) {
    if (may_call_host()) known_soft_limit = host->soft_limit();
    return known_soft_limit;
}

/* All the pages are marked, as a mapping that is cut in parts could no longer grow in place. */
void prefer_huge_pages(void *start, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t before = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - before, before + size, MADV_HUGEPAGE);
#else
    (void)start, (void)size;
#endif
}

static Header *header_of(void *block) {
    return (Header *)block - 1;
}

static void *memory_of(Header *header) {
    return (char *)(header + 1) - header->offset;
}

static uint32_t offset_in(const char *memory) {
    return (uint32_t)(sizeof(Header) + (-((uintptr_t)memory + sizeof(Header)) % ALIGNMENT));
}

static void *place_block(char *memory, size_t size, Source source) {
    if (!memory) return NULL;
    uint32_t offset = offset_in(memory);
    *header_of(memory + offset) = (Header){.size = size, .source = source, .offset = offset};
    if (source == FROM_LIBC) libc_bytes += size;
    return memory + offset;
}

static Source source_for(size_t size) {
    return may_call_host() && size <= host->largest - OVERHEAD ? FROM_HOST : FROM_LIBC;
}

/* The host enforces its limit by itself, unless there are bytes that it does not know of. */
static bool within_limit(size_t more, Source source) {
    if (more > SIZE_MAX / 2) return false;
    return (source == FROM_HOST && libc_bytes == 0) || libc_bytes + more <= host_room();
}

static void *take_block(size_t size, Source source) {
    if (!within_limit(size, source)) return NULL;
    size_t total = size + OVERHEAD;
    return place_block(source == FROM_HOST ? host->resize(NULL, total) : calloc(1, total), size,
                       source);
}

void *block_new(size_t size, Pages pages) {
    Source source = source_for(size);
    void *block = take_block(size, source);
    if (!block) return NULL;
    if (pages == HUGE_PAGES) prefer_huge_pages(block, size);
    return source == FROM_HOST ? memset(block, 0, size) : block;
}

void *block_new_lasting(size_t size) {
    return size > SIZE_MAX / 2 ? NULL : place_block(calloc(1, size + OVERHEAD), size, LASTING);
}

/* The memory may move to where the block needs another offset. */
static void *resize_block(Header *header, size_t size) {
    Header old = *header;
    if (!within_limit(size - old.size, old.source)) return NULL;
    char *memory = old.source == FROM_HOST ? host->resize(memory_of(header), size + OVERHEAD)
                                           : realloc(memory_of(header), size + OVERHEAD);
    if (!memory) return NULL;
    if (offset_in(memory) != old.offset)
        memmove(memory + offset_in(memory), memory + old.offset, old.size);
    if (old.source == FROM_LIBC) libc_bytes -= old.size;
    return place_block(memory, size, old.source);
}

void *block_grow(void *block, size_t size) {
    Source source = source_for(size);
    if (block && header_of(block)->source == source) return resize_block(header_of(block), size);
    void *larger = take_block(size, source);
    if (!larger || !block) return larger;
    memcpy(larger, block, header_of(block)->size);
    block_free(block);
    return larger;
}

void block_free(void *block) {
    if (!block) return;
    Header *header = header_of(block);
    if (header->source == FROM_LIBC) libc_bytes -= header->size;
    if (header->source != FROM_HOST) {
        free(memory_of(header));
    } else if (!is_worker) {
        host->release(memory_of(header));
    } else {
        header->next = waiting;
        while (!atomic_compare_exchange_weak(&waiting, &header->next, header)) continue;
    }
}

void blocks_enter_worker(void) {
    is_worker = true;
}

void blocks_sync_workers(void) {
    if (!may_call_host()) return;
    for (Header *header = atomic_exchange(&waiting, NULL), *next; header; header = next) {
        next = header->next;
        host->release(memory_of(header));
    }
    host_room();
    blocks_soft_limit();
}
