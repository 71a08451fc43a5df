/* The codes of some rows around one centroid: the unit in which codes are stored, cached and
 * scanned.
 *
 * A chunk's arrays lie end to end: rowids, offsets, steps, norms, errors, the coarse plane, the
 * fine plane. All but the last make its first part, which is all that a scan must have.
 *
 * A bit vector is smaller than any code of it. So a chunk of bits has only rowids and then the
 * vectors themselves, which are its first part. It has no centroid and no fine part. */
#pragma once

#include "base/array.h"
#include "base/shared.h"
#include "codes/rowset.h"
#include "kernel/codes.h"
#include "kernel/dense.h"
#include "kernel/metric.h"

/* What a chunk holds for each row. */
typedef struct {
    int dim;
    bool bits;
} ChunkShape;

static inline ChunkShape shape_of_codes(int dim) {
    return (ChunkShape){dim, false};
}

static inline ChunkShape shape_for_metric(Metric metric, int dim) {
    return (ChunkShape){dim, metric == METRIC_HAMMING};
}

/* Rows that all hold the same stored vector. They share one code, which follows the chunk's last.
 */
typedef struct {
    size_t count;
    uint64_t fingerprint; /* of that vector */
    int64_t *rowids;      /* in order */
} Copies;

typedef struct {
    Shared shared;
    Copies copies; /* only in the cache, where copies.h has taken them out of the `rows` */
    int dim;
    size_t rows;

    /* Set by chunk_prepare. */
    uint64_t centroid_hash; /* never 0 */
    bool consecutive;       /* its rowids count up from first_rowid */
    int64_t first_rowid;

    float *centroid; /* and after it the spread: the rows' root mean square distance from it */
    int64_t *rowids;
    Codes codes;
    uint8_t *bits; /* NULL unless it has these in place of a centroid and codes */
} Chunk;

static inline ChunkShape chunk_shape(const Chunk *chunk) {
    return (ChunkShape){chunk->dim, chunk->bits != NULL};
}

static inline size_t bit_bytes(int dim) {
    return (size_t)dim / 8;
}

static inline uint8_t *chunk_bits(const Chunk *chunk, size_t row) {
    return chunk->bits + row * bit_bytes(chunk->dim);
}

/* A chunk's row in %_chunks. `sealed` counts the rows that it had when it was last stored whole,
 * `changes` the additions and removals logged since, and `rows` the rows that it has now. Each
 * change renews the stamp. */
typedef struct {
    int64_t id, stamp;
    size_t sealed, rows, changes;
} ChunkEntry;

typedef ARRAY(ChunkEntry) ChunkEntries;

/* Whether it is a list of the IVF. Any other chunk is flat: every search scans it. */
static inline bool is_list(const ChunkEntry *entry) {
    return entry->id < 0;
}

static inline size_t chunk_first_part_size(ChunkShape shape, size_t rows) {
    size_t row = shape.bits ? bit_bytes(shape.dim) : 4 * sizeof(float) + code_bytes(shape.dim);
    return rows * (sizeof(int64_t) + row);
}

static inline size_t chunk_fine_part_size(ChunkShape shape, size_t rows) {
    return shape.bits ? 0 : rows * code_bytes(shape.dim);
}

size_t chunk_memory(ChunkShape shape, size_t rows, bool with_fine);

/* Lays a chunk out in chunk_memory() bytes of zeroed memory. */
Chunk *chunk_place(void *memory, ChunkShape shape, size_t rows, bool with_fine);

/* A zeroed chunk in one block, to be released with deallocate(). */
Chunk *chunk_new(ChunkShape shape, size_t rows, bool with_fine, Error *error);

/* The vectors are in the metric's code space. `rowids` may be NULL, and for bits `centroid` too. */
Chunk *chunk_encode(Metric metric, Matrix vectors, const int64_t *rowids, const float *centroid,
                    Error *error);

/* Readies a chunk for scans. It hashes the centroid and notes whether the rowids are consecutive,
 * so that a scan can often avoid reading either. */
void chunk_prepare(Chunk *chunk);

static inline int64_t chunk_rowid(const Chunk *chunk, size_t row) {
    return chunk->consecutive ? chunk->first_rowid + (int64_t)row : chunk->rowids[row];
}

/* Lists the members of a set among up to MAX_RUN rows, as positions after `first`, and counts them.
 */
int chunk_select(const Chunk *chunk, size_t first, int count, const RowSet *set, uint8_t *members);

/* Returns up to MAX_RUN rows from `first`, for one call of a kernel. `next` is the chunk that will
 * be scanned after this one, or NULL; it is used for prefetching. */
Run chunk_run(const Chunk *chunk, size_t first, const Chunk *next);

/* These prefetch what quantising a query for the chunk, or refining a row, will read. */
void chunk_prefetch_centroid(const Chunk *chunk);
void chunk_prefetch_factors(const Chunk *chunk, size_t row);
void chunk_prefetch_row(const Chunk *chunk, size_t row);

/* Between chunks of one shape. A chunk of bits has no centroid to copy. */
void chunk_copy_centroid(Chunk *to, const Chunk *from);
void chunk_copy_rows(Chunk *to, size_t to_row, const Chunk *from, size_t from_row, size_t count);
