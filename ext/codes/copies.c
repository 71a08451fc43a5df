#include "codes/copies.h"

#include "base/half.h"
#include "base/random.h"
#include "codes/rowset.h"

/* Copies are collapsed only if there are at least 16, and they are at least 1/8 of the chunk. */
enum { FEWEST_COPIES = 16, SMALLEST_SHARE = 8 };

static bool same_code(const Chunk *chunk, size_t a, size_t b) {
    const Codes *codes = &chunk->codes;
    size_t bytes = code_bytes(chunk->dim);
    return float_bits(codes->norms[a]) == float_bits(codes->norms[b]) &&
           float_bits(codes->offsets[a]) == float_bits(codes->offsets[b]) &&
           memcmp(codes->fine + a * bytes, codes->fine + b * bytes, bytes) == 0;
}

/* Returns a row whose norm is probably the most frequent. It hashes the norms into buckets, runs a
 * majority vote in each, and takes the strongest winner. */
static size_t find_frequent_row(const Chunk *chunk) {
    struct {
        uint32_t votes, row;
    } buckets[256] = {0}, *best = buckets;
    const float *norms = chunk->codes.norms;
    for (uint32_t row = 0; row < chunk->rows; row++) {
        __typeof__(best) bucket = &buckets[random_mix(float_bits(norms[row])) % COUNT_OF(buckets)];
        if (bucket->votes == 0) bucket->row = row;
        bucket->votes += float_bits(norms[row]) == float_bits(norms[bucket->row]) ? 1 : -1U;
        if (bucket->votes > best->votes) best = bucket;
    }
    return best->row;
}

bool copies_suspect(const Chunk *chunk, bool *is_copy) {
    if (chunk->bits) return false; /* their distances are exact, so they are never reranked */
    size_t frequent = find_frequent_row(chunk), count = 0;
    for (size_t row = 0; row < chunk->rows; row++)
        count += is_copy[row] = same_code(chunk, row, frequent);
    return count >= FEWEST_COPIES && count * SMALLEST_SHARE >= chunk->rows;
}

Chunk *copies_collapse(const Chunk *chunk, const bool *is_copy, uint64_t fingerprint,
                       Error *error) {
    size_t others = 0;
    for (size_t row = 0; row < chunk->rows; row++) others += !is_copy[row];
    size_t size = round_up(chunk_memory(chunk_shape(chunk), others + 1, true), sizeof(int64_t));
    size_t memory = size + (chunk->rows - others) * sizeof(int64_t);
    uint8_t *block = allocate_lasting(1, memory, error);
    if (!block) return NULL;

    Chunk *out = chunk_place(block, chunk_shape(chunk), others + 1, true);
    chunk_copy_centroid(out, chunk);
    out->shared.memory = memory;
    out->rows = 0;
    Copies *copies = &out->copies;
    *copies = (Copies){.fingerprint = fingerprint, .rowids = (void *)(block + size)};
    for (size_t row = 0; row < chunk->rows; row++) {
        if (!is_copy[row])
            chunk_copy_rows(out, out->rows++, chunk, row, 1);
        else if (copies->count == 0)
            chunk_copy_rows(out, others, chunk, row, 1);
        if (is_copy[row]) copies->rowids[copies->count++] = chunk->rowids[row];
    }
    qsort(copies->rowids, copies->count, sizeof(int64_t), compare_rowids);
    return out;
}
