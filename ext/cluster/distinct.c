#include "cluster/distinct.h"

#include "base/half.h"
#include "base/random.h"

uint64_t vector_fingerprint(const float *vector, int dim) {
    uint64_t sum = 0;
    for (int i = 0; i < dim; i++)
        sum += random_mix((uint64_t)(i + 1) << 32 | float_bits(vector[i]));
    return sum;
}

typedef struct {
    uint64_t fingerprint;
    uint32_t row;
} Fingerprinted;

static int compare_fingerprinted(const void *a, const void *b) {
    const Fingerprinted *left = a, *right = b;
    if (left->fingerprint != right->fingerprint)
        return left->fingerprint < right->fingerprint ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

/* Sets first[i] to the first row that equals row i, which is i itself for a new vector. */
static bool find_first_copies(Matrix vectors, uint32_t *first, Error *error) {
    Fingerprinted *sorted = allocate(vectors.count, sizeof *sorted, error);
    if (!sorted) return false;
    for (uint32_t row = 0; row < vectors.count; row++)
        sorted[row] =
            (Fingerprinted){vector_fingerprint(matrix_row(vectors, row), vectors.dim), row};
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
