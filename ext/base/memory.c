#include "base/memory.h"

#include "base/blocks.h"

enum {
    HUGE_PAGE = 2 << 20,
    OWN_MAPPING = 32 << 20, /* glibc never takes more than this from the heap that others share */
};

static void *reported(void *block, Error *error) {
    if (!block) fail_memory(error);
    return block;
}

/* SIZE_MAX, which no allocation can have, if it overflows. */
static size_t array_size(size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

void *allocate(size_t count, size_t size, Error *error) {
    return reported(block_new(array_size(count, size), SMALL_PAGES), error);
}

void *allocate_lasting(size_t count, size_t size, Error *error) {
    return reported(block_new_lasting(array_size(count, size)), error);
}

void deallocate(void *memory) {
    block_free(memory);
}

/* The block's own address is kept just before the aligned one. */
void *allocate_aligned(size_t count, size_t size, Error *error) {
    size_t bytes = MIN(array_size(count, size), SIZE_MAX / 2);
    bool huge = bytes >= HUGE_PAGE;
    size_t alignment = huge ? HUGE_PAGE : CACHE_LINE;
    uint8_t *block = block_new(bytes + alignment + sizeof block, huge ? HUGE_PAGES : SMALL_PAGES);
    if (!reported(block, error)) return NULL;
    uint8_t *memory = block + sizeof block;
    memory += -(uintptr_t)memory & (alignment - 1);
    memcpy(memory - sizeof block, &block, sizeof block);
    return memory;
}

void free_aligned(void *memory) {
    if (memory) deallocate(((void **)memory)[-1]);
}

bool buffer_grow(Buffer *buffer, size_t extra, Error *error) {
    if (extra > SIZE_MAX / 2 - buffer->size) return fail_memory(error);
    size_t capacity = MAX(buffer->size + extra, buffer->capacity + buffer->capacity / 2 + 64);
    uint8_t *bytes = block_grow(buffer->bytes, capacity);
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
    deallocate(buffer->bytes);
    *buffer = (Buffer){0};
}
