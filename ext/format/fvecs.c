#include "format/fvecs.h"

#include <inttypes.h>

enum { WORD = sizeof(uint32_t) };

static uint32_t word_at(const Input *input, size_t index) {
    uint32_t word;
    memcpy(&word, input->at + index * WORD, WORD);
    return word;
}

static bool is_dimension(uint32_t word) {
    return word >= 1 && word <= MAX_DIM;
}

bool fvecs_detect(Input *input, Error *error) {
    if (!input_want(input, WORD, error) || !is_dimension(word_at(input, 0))) return false;
    size_t dim = word_at(input, 0);
    if (input_want(input, (dim + 2) * WORD, error)) return word_at(input, dim + 1) == dim;
    return input_available(input) >= (dim + 1) * WORD;
}

/* Read as floats, the integers below 2^23 are all subnormal. */
bool fvecs_check_floats(Input *input, Error *error) {
    uint32_t bits = 0;
    for (size_t i = 1; i <= word_at(input, 0); i++) bits |= word_at(input, i);
    return bits == 0 || bits >> 23 ||
           fail(error, ERROR_INPUT,
                "the file seems to be ivecs, which holds integers; if not, name the format fvecs");
}

bool fvecs_next(Input *input, FloatArray *floats, Error *error) {
    if (!input_want(input, 1, error) || !input_need(input, WORD, "fvecs", error)) return false;
    uint32_t dim = word_at(input, 0);
    if (floats->count && dim != floats->count)
        return fail(error, ERROR_INPUT, "offset %" PRIu64 ": expected %zu dimensions, not %" PRIu32,
                    input_offset(input), floats->count, dim);
    if (!is_dimension(dim))
        return fail(error, ERROR_INPUT, "a vector has 1 to %d dimensions, not %" PRIu32, MAX_DIM,
                    dim);
    size_t size = ((size_t)dim + 1) * WORD;
    floats->count = 0;
    if (!input_need(input, size, "fvecs", error) || !array_reserve(floats, dim, error))
        return false;
    floats->count = dim;
    memcpy(floats->items, input->at + WORD, size - WORD);
    input->at += size;
    return true;
}
