#include "search/heap.h"

static void sink(Heap *heap, size_t at, Hit hit) {
    Hit *hits = heap_hits(heap);
    for (size_t count = heap_count(heap), child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap_precedes(heap, &hits[child + 1], &hits[child]);
        if (!heap_precedes(heap, &hits[child], &hit)) break;
        hits[at] = hits[child];
    }
    hits[at] = hit;
}

bool heap_push(Heap *heap, Hit hit, Error *error) {
    size_t at = heap_count(heap);
    if (!buffer_extend(&heap->hits, sizeof hit, error)) return false;
    Hit *hits = heap_hits(heap);
    for (; at > 0 && heap_precedes(heap, &hit, &hits[(at - 1) / 2]); at = (at - 1) / 2)
        hits[at] = hits[(at - 1) / 2];
    hits[at] = hit;
    return true;
}

Hit heap_pop(Heap *heap) {
    Hit top = heap_hits(heap)[0];
    heap->hits.size -= sizeof top;
    sink(heap, 0, heap_hits(heap)[heap_count(heap)]);
    return top;
}

void heap_replace_top(Heap *heap, Hit hit) {
    sink(heap, 0, hit);
}

void heap_restore(Heap *heap) {
    for (size_t at = heap_count(heap) / 2; at-- > 0;) sink(heap, at, heap_hits(heap)[at]);
}
