#include "codes/hamming.h"

#include "kernel/kernel.h"

/* If a filter passes under one row in this many, they are measured one by one. */
enum { SPARSE = 4 };

bool hamming_begin(HammingScan *scan, const float *vector, int dim, Error *error) {
    scan->query = allocate(1, bit_bytes(dim) + CODE_PADDING, error);
    if (scan->query) kernels.elements->to_bits(scan->query, vector, dim);
    return scan->query != NULL;
}

void hamming_free(HammingScan *scan) {
    deallocate(scan->query);
    array_free(&scan->nearest.hits);
}

/* The same row in the opposite order. */
static Hit reversed(Hit hit) {
    return (Hit){0 - hit.distance, hit.measure, ~hit.rowid};
}

static void offer(HammingScan *scan, Hit hit, Error *error) {
    Heap *nearest = &scan->nearest;
    if (heap_precedes(nearest, &scan->until, &hit) || !heap_precedes(nearest, &scan->after, &hit))
        return;
    if (heap_count(nearest) < scan->want)
        heap_push(nearest, reversed(hit), error);
    else
        heap_replace_top(nearest, reversed(hit));
    if (heap_count(nearest) == scan->want) scan->until = reversed(*heap_hits(nearest));
}

/* The greatest distance that is sought from a row on. Later rowids lose a tie. */
static int limit_from(const HammingScan *scan, const Chunk *chunk, size_t row) {
    double limit = MIN(MAX(scan->until.distance, -1), MAX_DIM);
    return (int)limit - (chunk->consecutive && chunk_rowid(chunk, row) > scan->until.rowid);
}

static Plane plane_from(const Chunk *chunk, size_t first, const Chunk *next) {
    size_t end = MIN(first + MAX_RUN, chunk->rows);
    const uint8_t *after = end < chunk->rows ? chunk_bits(chunk, end) : (next ? next : chunk)->bits;
    return (Plane){chunk_bits(chunk, first), after, bit_bytes(chunk->dim), (int)(end - first)};
}

/* Lists the rows that are worth offering, with their distances, and returns their number. */
static int measure_rows(const HammingScan *scan, const Chunk *chunk, size_t first, Plane plane,
                        uint8_t *rows, int *distances) {
    int members = scan->only ? chunk_select(chunk, first, plane.count, scan->only, rows) : MAX_RUN;
    if (members * SPARSE >= plane.count)
        return kernels.bits->select(scan->query, plane, limit_from(scan, chunk, first), rows,
                                    distances);
    for (int i = 0; i < members; i++)
        distances[i] =
            kernels.bits->distance(scan->query, chunk_bits(chunk, first + rows[i]), plane.bytes);
    return members;
}

void hamming_scan_chunk(HammingScan *scan, const Chunk *chunk, const Chunk *next, Error *error) {
    for (size_t first = 0; first < chunk->rows; first += MAX_RUN) {
        uint8_t rows[MAX_RUN];
        int distances[MAX_RUN];
        int count =
            measure_rows(scan, chunk, first, plane_from(chunk, first, next), rows, distances);
        for (int i = 0; i < count; i++) {
            int64_t rowid = chunk_rowid(chunk, first + rows[i]);
            if (!scan->only || rowset_has(scan->only, rowid))
                offer(scan, (Hit){distances[i], distances[i], rowid}, error);
        }
    }
}

void hamming_merge(HammingScan *scan, const HammingScan *other, Error *error) {
    for (size_t i = 0; i < heap_count(&other->nearest); i++)
        offer(scan, reversed(heap_hits(&other->nearest)[i]), error);
}

bool hamming_list(const HammingScan *scan, Hits *hits, Error *error) {
    for (size_t i = 0; i < heap_count(&scan->nearest); i++)
        array_push(hits, reversed(heap_hits(&scan->nearest)[i]), error);
    return !failed(error);
}
