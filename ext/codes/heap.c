#include "codes/heap.h"

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS };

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
    if (!array_push(&heap->hits, hit, error)) return false;
    Hit *hits = heap_hits(heap);
    for (; at > 0 && heap_precedes(heap, &hit, &hits[(at - 1) / 2]); at = (at - 1) / 2)
        hits[at] = hits[(at - 1) / 2];
    hits[at] = hit;
    return true;
}

Hit heap_pop(Heap *heap) {
    if (heap->sorted) return heap->hits.items[heap->taken++];
    Hit top = heap_hits(heap)[0];
    heap->hits.count--;
    sink(heap, 0, heap_hits(heap)[heap_count(heap)]);
    return top;
}

void heap_replace_top(Heap *heap, Hit hit) {
    sink(heap, 0, hit);
}

void heap_restore(Heap *heap) {
    for (size_t at = heap_count(heap) / 2; at-- > 0;) sink(heap, at, heap_hits(heap)[at]);
}

/* A digit of an integer that sorts as the hit does. */
static size_t digit_of(const Hit *hit, bool by_measure, int shift) {
    double key = by_measure ? 0 - hit->measure : hit->distance;
    uint64_t bits;
    memcpy(&bits, &key, sizeof bits);
    return (size_t)((bits >> 63 ? ~bits : bits | UINT64_C(1) << 63) >> shift) % DIGIT_VALUES;
}

/* One pass of the radix sort. It copies nothing and is false if all hits have the same digit. */
static bool sort_by_digit(const Heap *heap, int shift, Hit *to) {
    const Hit *from = heap_hits(heap);
    size_t count = heap_count(heap), starts[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        if (++starts[digit_of(&from[i], heap->by_measure, shift) + 1] == count) return false;
    for (size_t i = 1; i < DIGIT_VALUES; i++) starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[digit_of(&from[i], heap->by_measure, shift)]++] = from[i];
    return true;
}

/* A radix sort, which leaves equals in the order of their rowids. */
bool heap_sort(Heap *heap, Error *error) {
    Hits spare = {0};
    if (!array_reserve(&spare, heap->hits.count, error)) return false;
    spare.count = heap->hits.count;
    for (int shift = 0; shift < 64 && heap_count(heap) > 1; shift += DIGIT_BITS) {
        if (!sort_by_digit(heap, shift, spare.items)) continue;
        Hits sorted = spare;
        spare = heap->hits;
        heap->hits = sorted;
    }
    array_free(&spare);
    return heap->sorted = true;
}
