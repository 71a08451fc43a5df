#include "codes/chunk.h"

#include "base/checksum.h"
#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

/* With the spread. */
static size_t centroid_size(ChunkShape shape) {
    return shape.bits ? 0 : round_up(((size_t)shape.dim + 1) * sizeof(float), sizeof(int64_t));
}

size_t chunk_memory(ChunkShape shape, size_t rows, bool with_fine) {
    size_t after = shape.bits ? SPARE_ROWS * bit_bytes(shape.dim)
                              : chunk_fine_part_size(shape, MAX(with_fine ? rows : 0, SPARE_ROWS));
    return sizeof(Chunk) + centroid_size(shape) + chunk_first_part_size(shape, rows) + after +
           CODE_PADDING;
}

Chunk *chunk_place(void *memory, ChunkShape shape, size_t rows, bool with_fine) {
    Chunk *chunk = memory;
    *chunk = (Chunk){.dim = shape.dim, .rows = rows};
    chunk->shared.memory = chunk_memory(shape, rows, with_fine);
    chunk->rowids = (int64_t *)(chunk + 1) + centroid_size(shape) / sizeof(int64_t);
    if (shape.bits) {
        chunk->bits = (uint8_t *)(chunk->rowids + rows);
        return chunk;
    }
    chunk->centroid = (float *)(chunk + 1);
    Codes *codes = &chunk->codes;
    codes->offsets = (float *)(chunk->rowids + rows);
    codes->steps = codes->offsets + rows;
    codes->norms = codes->steps + rows;
    codes->errors = (uint32_t *)(codes->norms + rows);
    codes->coarse = (uint8_t *)(codes->errors + rows);
    codes->fine = with_fine ? codes->coarse + rows * code_bytes(shape.dim) : NULL;
    return chunk;
}

Chunk *chunk_new(ChunkShape shape, size_t rows, bool with_fine, Error *error) {
    void *memory = allocate_lasting(1, chunk_memory(shape, rows, with_fine), error);
    return memory ? chunk_place(memory, shape, rows, with_fine) : NULL;
}

static float measure_spread(const Chunk *chunk) {
    double squares = 0;
    for (size_t row = 0; row < chunk->rows; row++)
        squares += (double)chunk->codes.norms[row] * chunk->codes.norms[row];
    return (float)sqrt(squares / (double)MAX(chunk->rows, 1));
}

static Chunk *pack(Matrix vectors, const int64_t *rowids, Error *error) {
    Chunk *chunk = chunk_new((ChunkShape){vectors.dim, true}, vectors.count, false, error);
    for (size_t row = 0; chunk && row < vectors.count; row++) {
        if (rowids) chunk->rowids[row] = rowids[row];
        kernels.elements->to_bits(chunk_bits(chunk, row), matrix_row(vectors, row), vectors.dim);
    }
    return chunk;
}

Chunk *chunk_encode(Metric metric, Matrix vectors, const int64_t *rowids, const float *centroid,
                    Error *error) {
    if (shape_for_metric(metric, vectors.dim).bits) return pack(vectors, rowids, error);
    int dim = vectors.dim;
    float *work = allocate(code_span(dim), sizeof *work, error);
    Chunk *chunk = work ? chunk_new(shape_of_codes(dim), vectors.count, true, error) : NULL;
    if (chunk) {
        memcpy(chunk->centroid, centroid, (size_t)dim * sizeof *centroid);
        if (rowids) memcpy(chunk->rowids, rowids, vectors.count * sizeof *rowids);
        for (size_t row = 0; row < vectors.count; row++)
            kernels.codes->encode(&chunk->codes, row, matrix_row(vectors, row), centroid, dim,
                                  metric == METRIC_L1, work);
        chunk->centroid[dim] = measure_spread(chunk);
    }
    deallocate(work);
    return chunk;
}

void chunk_prepare(Chunk *chunk) {
    if (chunk->centroid)
        chunk->centroid_hash = checksum(chunk->centroid, (size_t)chunk->dim * sizeof(float), 0) | 1;
    chunk->first_rowid = chunk->rows ? chunk->rowids[0] : 0;
    chunk->consecutive = chunk->first_rowid < INT64_MAX - (int64_t)chunk->rows;
    for (size_t i = 0; chunk->consecutive && i < chunk->rows; i++)
        chunk->consecutive = chunk->rowids[i] == chunk->first_rowid + (int64_t)i;
}

int chunk_select(const Chunk *chunk, size_t first, int count, const RowSet *set, uint8_t *members) {
    return chunk->consecutive ? rowset_select_range(set, chunk_rowid(chunk, first), count, members)
                              : rowset_select(set, chunk->rowids + first, count, members);
}

Run chunk_run(const Chunk *chunk, size_t first, const Chunk *next) {
    size_t end = MIN(first + MAX_RUN, chunk->rows);
    const uint8_t *after = chunk->codes.coarse + end * code_bytes(chunk->dim);
    if (end == chunk->rows) after = (next ? next : chunk)->codes.coarse;
    return (Run){&chunk->codes, first, (int)(end - first), after};
}

void chunk_prefetch_centroid(const Chunk *chunk) {
    prefetch_bytes(chunk->centroid, MIN((size_t)chunk->dim * sizeof(float), 4096));
}

void chunk_prefetch_factors(const Chunk *chunk, size_t row) {
    const Codes *codes = &chunk->codes;
    const void *factors[] = {codes->offsets, codes->steps, codes->norms, codes->errors};
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        __builtin_prefetch((const float *)factors[i] + row);
}

void chunk_prefetch_row(const Chunk *chunk, size_t row) {
    const Codes *codes = &chunk->codes;
    size_t bytes = code_bytes(chunk->dim);
    chunk_prefetch_factors(chunk, row);
    if (!chunk->consecutive) __builtin_prefetch(chunk->rowids + row);
    prefetch_bytes(codes->coarse + row * bytes, MIN(bytes, 512));
    prefetch_bytes(codes->fine + row * bytes, MIN(bytes, 512));
}

void chunk_copy_centroid(Chunk *to, const Chunk *from) {
    if (to->centroid) memcpy(to->centroid, from->centroid, centroid_size(chunk_shape(to)));
}

void chunk_copy_rows(Chunk *to, size_t to_row, const Chunk *from, size_t from_row, size_t count) {
#define COPY(array, width)                                                                         \
    memcpy(to->array + to_row * (width), from->array + from_row * (width),                         \
           count * (width) * sizeof *to->array)
    COPY(rowids, 1);
    if (to->bits) {
        COPY(bits, bit_bytes(to->dim));
        return;
    }
    COPY(codes.offsets, 1);
    COPY(codes.steps, 1);
    COPY(codes.norms, 1);
    COPY(codes.errors, 1);
    COPY(codes.coarse, code_bytes(to->dim));
    if (to->codes.fine) COPY(codes.fine, code_bytes(to->dim));
#undef COPY
}
