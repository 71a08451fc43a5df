/* The loops on bits and int8 of the kernel set in use, against one element at a time. */
#include "base/random.h"
#include "check.h"
#include "codes/hamming.h"
#include "kernel/element_type.h"
#include "kernel/kernel.h"

#include <math.h>

enum { ROWS = 301 };

static Random generator = {1};
static Error error;

static float *random_integers(size_t count, int least, uint32_t values) {
    float *vector = malloc(count * sizeof *vector);
    CHECK(vector, "out of memory");
    for (size_t i = 0; i < count; i++)
        vector[i] = (float)(least + (int)random_below(&generator, values));
    return vector;
}

/* The buffers have exactly their size, so that a sanitizer sees any access past the end. */
static void check_round_trip(ElementType type, int dim) {
    bool bits = type == ELEMENT_BIT;
    float *vector = random_integers((size_t)dim, bits ? 0 : INT8_MIN, bits ? 2 : 256);
    float *back = random_integers((size_t)dim, 200, 1);
    uint8_t *bytes = malloc(elements_size(type, dim));
    CHECK(bytes && elements_pack(type, bytes, vector, dim, &error), "%s", error.message);
    elements_unpack(type, back, bytes, dim);
    for (int i = 0; i < dim; i++) {
        int stored = bits ? bytes[i / 8] >> i % 8 & 1 : (int8_t)bytes[i];
        CHECK((float)stored == vector[i] && back[i] == vector[i], "element %d of %s[%d]", i,
              element_name(type), dim);
    }
    free(vector);
    free(back);
    free(bytes);
}

static int count_differences(const float *a, const float *b, int dim) {
    int count = 0;
    for (int i = 0; i < dim; i++) count += a[i] != b[i];
    return count;
}

/* The first row is the query, and the second its opposite. */
static void check_distances(int dim, size_t rows) {
    static int64_t rowids[ROWS];
    for (size_t row = 0; row < rows; row++) rowids[row] = (int64_t)row;
    float *floats = random_integers(rows * (size_t)dim, 0, 2);
    for (int i = 0; i < dim; i++) floats[dim + i] = 1 - floats[i];
    Matrix vectors = {floats, rows, dim};
    Chunk *chunk = chunk_encode(METRIC_HAMMING, vectors, rowids, NULL, &error);
    HammingScan scan = {.after.distance = -INFINITY, .until.distance = INFINITY, .want = rows};
    Hits hits = {0};
    CHECK(chunk && hamming_begin(&scan, floats, dim, &error), "%s", error.message);
    hamming_scan_chunk(&scan, chunk, NULL, &error);
    CHECK(hamming_list(&scan, &hits, &error) && hits.count == rows, "rows are missing in %d", dim);
    for (const Hit *hit = hits.items; hit < hits.items + rows; hit++) {
        size_t row = (size_t)hit->rowid;
        int expected = count_differences(floats, matrix_row(vectors, row), dim);
        int alone = kernels.bits->distance(chunk->bits, chunk_bits(chunk, row), bit_bytes(dim));
        CHECK(hit->distance == expected && alone == expected, "row %zu of bit[%d]", row, dim);
    }
    array_free(&hits);
    hamming_free(&scan);
    deallocate(chunk);
    free(floats);
}

int main(void) {
    CHECK(kernels_choose(&error), "%s", error.message);
    for (int size = 1; size <= 140; size++) {
        check_round_trip(ELEMENT_INT8, size);
        check_round_trip(ELEMENT_BIT, 8 * size);
        check_distances(8 * size, 2 + random_below(&generator, ROWS - 1));
    }
    check_distances(MAX_DIM, 5);
    return 0;
}
