/* Where memory comes from. Once the host has lent its allocator, blocks count towards the host's
 * figures and limits. Three kinds come from libc all the same:
 *   - those of worker threads, which must not call the host;
 *   - those too large for the host; these two kinds are still held to its hard limit;
 *   - lasting ones, which may outlive the host's allocator, and whose owner must limit them. */
#pragma once

#include "base/common.h"

typedef struct {
    void *(*resize)(void *memory, size_t size); /* as realloc, but it may align to only 8 bytes */
    void (*release)(void *memory);
    size_t largest;             /* that `resize` takes */
    size_t (*room)(void);       /* bytes left under the hard limit, or SIZE_MAX if there is none */
    size_t (*soft_limit)(void); /* the bytes that the host tries to stay under, or SIZE_MAX */
} HostAllocator;

void blocks_use_host(const HostAllocator *allocator);

/* The host's soft limit, or SIZE_MAX. */
size_t blocks_soft_limit(void);

typedef enum { SMALL_PAGES, HUGE_PAGES } Pages;

/* Each returns NULL if there is no memory, and the first two zero the block. A block is aligned for
 * any type. One that grows keeps its contents, and may be NULL to start with. */
void *block_new(size_t size, Pages pages);
void *block_new_lasting(size_t size);
void *block_grow(void *block, size_t size);
void block_free(void *block);

/* Asks for huge pages, with which a large block takes a 512th of the page faults. */
void prefer_huge_pages(void *start, size_t size);

/* A worker thread calls the first as it starts. The thread that starts workers calls the second
 * before and after their work, to do for them what needs the host. */
void blocks_enter_worker(void);
void blocks_sync_workers(void);
