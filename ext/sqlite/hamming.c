/* The Hamming distance between two bit vectors. */
#include "kernel/kernel.h"
#include "sqlite/registry.h"
#include "sqlite/vector.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
    Vector parsed; /* from JSON */
    Buffer packed;
} Bits;

typedef struct {
    Bits a, b;
} Pair;

static void bits_free(Bits *bits) {
    vector_free(&bits->parsed);
    buffer_free(&bits->packed);
}

static void release(void *state) {
    Pair *pair = state;
    bits_free(&pair->a);
    bits_free(&pair->b);
}

/* A blob of bits is used where it lies. Anything else goes the long way, which also names its flaw.
 */
static bool read_bits(Bits *bits, sqlite3_value *value, Error *error) {
    if (value_holds_integers(value, ELEMENT_BIT, 0)) {
        bits->size = (size_t)sqlite3_value_bytes(value);
        bits->bytes = sqlite3_value_blob(value);
        if (bits->bytes && bits->size <= MAX_DIM / 8) return true;
    }
    Vector *parsed = &bits->parsed;
    if (!vector_read_as(parsed, ELEMENT_BIT, 0, value, error)) return false;
    bits->size = elements_size(ELEMENT_BIT, parsed->dim);
    if (!buffer_reserve(&bits->packed, bits->size, error)) return false;
    bits->bytes = bits->packed.bytes;
    return elements_pack(ELEMENT_BIT, bits->packed.bytes, parsed->values, parsed->dim, error);
}

/* vec_hamming(a, b) */
static bool vec_hamming(const Call *call) {
    Bits *a = &((Pair *)call->state)->a, *b = &((Pair *)call->state)->b;
    if (!read_bits(a, call->arguments[0], call->error) ||
        !read_bits(b, call->arguments[1], call->error))
        return false;
    if (a->size != b->size)
        return fail(call->error, ERROR_INPUT, "dimensions differ: %zu and %zu", 8 * a->size,
                    8 * b->size);
    sqlite3_result_double(call->context, kernels.bits->distance(a->bytes, b->bytes, a->size));
    return true;
}

const Function HAMMING_FUNCTIONS[] = {
    {"vec_hamming", 2, 2, PURE, vec_hamming, .state_size = sizeof(Pair), .release = release},
    {0},
};

const Function VEC0_HAMMING_FUNCTIONS[] = {
    {"vec_distance_hamming", 2, 2, PURE, vec_hamming, .state_size = sizeof(Pair),
     .release = release},
    {0},
};
