/* The first member of an object that the cache can share between threads. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

typedef struct Shared {
    atomic_int references;
    size_t memory; /* the object is one block of this size, to be released with deallocate() */
} Shared;
