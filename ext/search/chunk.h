/* The codes of some rows around one centre: the unit in which codes are stored, cached and scanned.
 *
 * A chunk's arrays lie end to end: rowids, offsets, steps, norms, errors, the coarse plane, the
 * fine plane. All but the last make its first part, which is all that a scan must have. */
#pragma once

#include "base/memory.h"
#include "base/shared.h"
#include "kernel/codes.h"
#include "kernel/dense.h"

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

    /* Set by chunk_survey. */
    uint64_t centre_hash; /* never 0 */
    bool consecutive;     /* its rowids count up from first_rowid */
    int64_t first_rowid;

    float *centre; /* and after it the spread: the rows' root mean square distance from it */
    int64_t *rowids;
    Codes codes;
} Chunk;

/* What a table's directory says of a chunk. Its token changes whenever it does. */
typedef struct {
    int64_t id, token;
    size_t sealed, rows, changes;
} ChunkEntry;

/* Whether it belongs to the clustered index. */
static inline bool is_list(const ChunkEntry *entry) {
    return entry->id < 0;
}

static inline size_t chunk_first_part_size(int dim, size_t rows) {
    return rows * (sizeof(int64_t) + 4 * sizeof(float) + code_bytes(dim));
}

static inline size_t chunk_fine_part_size(int dim, size_t rows) {
    return rows * code_bytes(dim);
}

size_t chunk_memory(int dim, size_t rows, bool with_fine);

/* Lays a chunk out in chunk_memory() bytes of zeroed memory. */
Chunk *chunk_place(void *memory, int dim, size_t rows, bool with_fine);

/* A zeroed chunk in one block, to be released with free(). */
Chunk *chunk_new(int dim, size_t rows, bool with_fine, Error *error);

Chunk *chunk_encode(Matrix vectors, const int64_t *rowids, const float *centre, Error *error);

/* Readies a chunk for scans, noting what can spare them from reading its centre and its rowids. */
void chunk_survey(Chunk *chunk);

static inline int64_t chunk_rowid(const Chunk *chunk, size_t row) {
    return chunk->consecutive ? chunk->first_rowid + (int64_t)row : chunk->rowids[row];
}

/* As many rows as a kernel takes at once. `next` is the chunk to be scanned after, or NULL. */
Run chunk_run(const Chunk *chunk, size_t first, const Chunk *next);

/* Start to fetch what aiming at the chunk, or refining a row, will read. */
void chunk_prefetch_centre(const Chunk *chunk);
void chunk_prefetch_factors(const Chunk *chunk, size_t row);
void chunk_prefetch_row(const Chunk *chunk, size_t row);

void chunk_copy_rows(Chunk *to, size_t to_row, const Chunk *from, size_t from_row, size_t count);
