/* A binary heap of rows, with the nearest on top. A zeroed one is empty. */
#pragma once

#include "base/array.h"

typedef struct {
    double distance; /* or a bound on it */
    double measure;  /* what metric_measure gave, once it is known */
    int64_t rowid;
} Hit;

typedef ARRAY(Hit) Hits;

typedef struct {
    Hits hits;
    bool by_measure; /* among equal distances, the greater measure comes before the lower rowid */
    bool sorted;     /* by heap_sort; a pop then only counts one more as taken */
    size_t taken;
} Heap;

static inline size_t heap_count(const Heap *heap) {
    return heap->hits.count - heap->taken;
}

/* The top is the first. */
static inline Hit *heap_hits(const Heap *heap) {
    return heap->hits.items + heap->taken;
}

static inline bool heap_precedes(const Heap *heap, const Hit *a, const Hit *b) {
    if (a->distance != b->distance) return a->distance < b->distance;
    if (heap->by_measure && a->measure != b->measure) return a->measure > b->measure;
    return a->rowid < b->rowid;
}

static inline void heap_clear(Heap *heap) {
    heap->hits.count = heap->taken = 0;
    heap->sorted = false;
}

bool heap_push(Heap *heap, Hit hit, Error *error);
Hit heap_pop(Heap *heap);
void heap_replace_top(Heap *heap, Hit hit);

/* Restores the order after `hits` was changed directly. */
void heap_restore(Heap *heap);

/* Like heap_restore, but sorts the hits, which must be in order of rowid. Nothing may be pushed
 * afterwards. If most hits will be popped this is several times quicker, because popping from a
 * large heap misses the CPU cache at every level. */
bool heap_sort(Heap *heap, Error *error);
