#include "search/copies.h"

#include "base/half.h"
#include "base/random.h"
#include "search/rowset.h"

/* Copies are worth collapsing if they are this many, and one in so many of their chunk's rows. */
enum { FEWEST_COPIES = 16, SMALLEST_SHARE = 8 };

uint64_t vector_fingerprint(const float *vector, int dim) {
    uint64_t sum = 0;
    for (int i = 0; i < dim; i++)
        sum += random_mix((uint64_t)(i + 1) << 32 | float_bits(vector[i]));
    return sum;
}

typedef struct {
    int64_t fingerprint;
    uint32_t row;
} Fingerprinted;

static int compare_fingerprinted(const void *a, const void *b) {
    uint32_t left = ((const Fingerprinted *)a)->row, right = ((const Fingerprinted *)b)->row;
    int order = compare_rowids(a, b);
    return order ? order : (left > right) - (left < right);
}

/* Sets first[i] to the first row that equals row i, which is i itself for a new vector. */
static bool find_first_copies(Matrix vectors, uint32_t *first, Error *error) {
    Fingerprinted *sorted = allocate(vectors.count, sizeof *sorted, error);
    if (!sorted) return false;
    for (uint32_t row = 0; row < vectors.count; row++)
        sorted[row] = (Fingerprinted){
            (int64_t)vector_fingerprint(matrix_row(vectors, row), vectors.dim), row};
    qsort(sorted, vectors.count, sizeof *sorted, compare_fingerprinted);
    for (size_t i = 0, start = 0; i < vectors.count; i++) {
        if (sorted[i].fingerprint != sorted[start].fingerprint) start = i;
        first[sorted[i].row] = sorted[start].row;
    }
    deallocate(sorted);
    return true;
}

static void number_vectors(Distinct *distinct, const uint32_t *first, const uint32_t *copies,
                           size_t count, size_t often) {
    uint32_t rare = 0, frequent = 0;
    for (size_t row = 0; row < count; row++) frequent += copies[row] > 0 && copies[row] < often;
    distinct->rare.count = frequent;
    for (size_t row = 0; row < count; row++) {
        bool is_rare = copies[first[row]] < often;
        distinct->numbers[row] = first[row] < row ? distinct->numbers[first[row]]
                                 : is_rare        ? rare++
                                                  : frequent++;
        distinct->rare_rows += is_rare;
    }
    distinct->frequent = frequent - rare;
}

static void gather_rare(Distinct *distinct, Matrix vectors, Error *error) {
    size_t dim = (size_t)vectors.dim;
    distinct->rare.values = distinct->storage =
        allocate(distinct->rare.count, dim * sizeof(float), error);
    for (size_t row = 0; distinct->storage && row < vectors.count; row++)
        if (distinct->numbers[row] < distinct->rare.count)
            memcpy(distinct->storage + distinct->numbers[row] * dim, matrix_row(vectors, row),
                   dim * sizeof(float));
}

bool distinct_init(Distinct *distinct, Matrix vectors, size_t often, Error *error) {
    *distinct = (Distinct){vectors, .numbers = allocate(vectors.count, sizeof(uint32_t), error)};
    uint32_t *first = allocate(2 * vectors.count, sizeof *first, error);
    if (distinct->numbers && first && find_first_copies(vectors, first, error)) {
        uint32_t *copies = first + vectors.count;
        for (size_t row = 0; row < vectors.count; row++) copies[first[row]]++;
        number_vectors(distinct, first, copies, vectors.count, often);
        if (distinct->rare.count < vectors.count) gather_rare(distinct, vectors, error);
    }
    deallocate(first);
    return !failed(error);
}

void distinct_free(Distinct *distinct) {
    deallocate(distinct->numbers);
    deallocate(distinct->storage);
}

static bool same_code(const Chunk *chunk, size_t a, size_t b) {
    const Codes *codes = &chunk->codes;
    size_t bytes = code_bytes(chunk->dim);
    return float_bits(codes->norms[a]) == float_bits(codes->norms[b]) &&
           float_bits(codes->offsets[a]) == float_bits(codes->offsets[b]) &&
           memcmp(codes->fine + a * bytes, codes->fine + b * bytes, bytes) == 0;
}

/* A row with about the most frequent norm: the majority vote of the fullest bucket of a hash. */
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
    size_t frequent = find_frequent_row(chunk), count = 0;
    for (size_t row = 0; row < chunk->rows; row++)
        count += is_copy[row] = same_code(chunk, row, frequent);
    return count >= FEWEST_COPIES && count * SMALLEST_SHARE >= chunk->rows;
}

Chunk *copies_collapse(const Chunk *chunk, const bool *is_copy, uint64_t fingerprint,
                       Error *error) {
    size_t others = 0;
    for (size_t row = 0; row < chunk->rows; row++) others += !is_copy[row];
    size_t size = round_up(chunk_memory(chunk->dim, others + 1, true), sizeof(int64_t));
    size_t memory = size + (chunk->rows - others) * sizeof(int64_t);
    uint8_t *block = allocate(1, memory, error);
    if (!block) return NULL;

    Chunk *out = chunk_place(block, chunk->dim, others + 1, true);
    memcpy(out->centre, chunk->centre, ((size_t)chunk->dim + 1) * sizeof(float));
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
