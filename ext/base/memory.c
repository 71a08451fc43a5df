#include "base/memory.h"

#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

enum {
    HUGE_PAGE = 2 << 20,
    OWN_MAPPING =
        32 << 20, /* glibc never takes more than this from the heap that the host shares */
};

/* A large block then takes a 512th of the page faults. All its pages are marked, as a mapping that
 * is cut in parts could no longer grow in place. */
static void prefer_huge_pages(void *block, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - before, before + size, MADV_HUGEPAGE);
#else
    (void)block, (void)size;
#endif
}

void *allocate(size_t count, size_t size, Error *error) {
    void *memory = calloc(MAX(count, 1), MAX(size, 1));
    if (!memory) fail_memory(error);
    return memory;
}

void deallocate(void *memory) {
    free(memory);
}

/* The block's own address is kept just before the aligned one. Unlike aligned_alloc and memset,
 * this leaves a large array's pages untouched until they are used. */
void *allocate_aligned(size_t count, size_t size, Error *error) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        fail_memory(error);
        return NULL;
    }
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    uint8_t *block = allocate(bytes + alignment + sizeof block, 1, error);
    if (!block) return NULL;
    uint8_t *memory = block + sizeof block;
    memory += -(uintptr_t)memory & (alignment - 1);
    memcpy(memory - sizeof block, &block, sizeof block);
    if (alignment == HUGE_PAGE) prefer_huge_pages(memory, bytes);
    return memory;
}

void free_aligned(void *memory) {
    if (memory) free(((void **)memory)[-1]);
}

bool buffer_grow(Buffer *buffer, size_t extra, Error *error) {
    if (extra > SIZE_MAX / 2 - buffer->size) return fail_memory(error);
    size_t capacity = MAX(buffer->size + extra, buffer->capacity + buffer->capacity / 2 + 64);
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    if (!bytes) return fail_memory(error);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void *buffer_extend_huge(Buffer *buffer, size_t size, Error *error) {
    size_t capacity = buffer->capacity;
    void *end = buffer_extend(buffer, size, error);
    if (buffer->capacity > MAX(capacity, OWN_MAPPING))
        prefer_huge_pages(buffer->bytes, buffer->capacity);
    return end;
}

bool buffer_equal(const Buffer *a, const Buffer *b) {
    return a->size == b->size && (a->size == 0 || memcmp(a->bytes, b->bytes, a->size) == 0);
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}
