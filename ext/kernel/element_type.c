#include "kernel/element_type.h"

#include "kernel/kernel.h"

#include <string.h>

const char *element_name(ElementType type) {
    static const char *const NAMES[] = {"float32", "float16", "int8", "bit"};
    return NAMES[type];
}

size_t elements_size(ElementType type, int dim) {
    switch (type) {
    case ELEMENT_FLOAT32: return (size_t)dim * sizeof(float);
    case ELEMENT_FLOAT16: return (size_t)dim * sizeof(uint16_t);
    case ELEMENT_INT8: return (size_t)dim;
    case ELEMENT_BIT: return (size_t)dim / 8;
    }
    __builtin_unreachable();
}

static bool check_integers(const float *vector, int dim, float least, float greatest,
                           const char *rule, Error *error) {
    for (int i = 0; i < dim; i++)
        if (!(vector[i] >= least && vector[i] <= greatest) || vector[i] != (float)(int)vector[i])
            return fail(error, ERROR_INPUT, "element %d is %g, but %s", i, vector[i], rule);
    return true;
}

bool elements_check(ElementType type, const float *vector, int dim, Error *error) {
    switch (type) {
    case ELEMENT_FLOAT32:
    case ELEMENT_FLOAT16: return true;
    case ELEMENT_INT8:
        return check_integers(vector, dim, INT8_MIN, INT8_MAX,
                              "an int8 is an integer from -128 to 127", error);
    case ELEMENT_BIT:
        return check_integers(vector, dim, 0, 1, "a bit is 0 or 1", error) &&
               (dim % 8 == 0 ||
                fail(error, ERROR_INPUT, "a bit vector has a multiple of 8 elements, not %d", dim));
    }
    __builtin_unreachable();
}

static bool pack_halves(uint16_t *halves, const float *vector, int dim, Error *error) {
    enum { MAGNITUDE = 0x7FFF, INFINITE = 0x7C00 };
    kernels.elements->to_halves(halves, vector, dim);
    uint16_t greatest = 0;
    for (int i = 0; i < dim; i++) greatest = MAX(greatest, (uint16_t)(halves[i] & MAGNITUDE));
    if (greatest < INFINITE) return true;
    int at = 0;
    while ((halves[at] & MAGNITUDE) < INFINITE) at++;
    return fail(error, ERROR_INPUT,
                "element %d, %g, is beyond float16, whose largest value is 65504", at, vector[at]);
}

bool elements_pack(ElementType type, void *out, const float *vector, int dim, Error *error) {
    switch (type) {
    case ELEMENT_FLOAT32: memcpy(out, vector, elements_size(type, dim)); return true;
    case ELEMENT_FLOAT16: return pack_halves(out, vector, dim, error);
    case ELEMENT_INT8: kernels.elements->to_int8(out, vector, dim); return true;
    case ELEMENT_BIT: kernels.elements->to_bits(out, vector, dim); return true;
    }
    __builtin_unreachable();
}

const float *elements_unpack(ElementType type, float *scratch, const void *stored, int dim) {
    switch (type) {
    case ELEMENT_FLOAT32: return stored;
    case ELEMENT_FLOAT16: kernels.elements->from_halves(scratch, stored, dim); return scratch;
    case ELEMENT_INT8: kernels.elements->from_int8(scratch, stored, dim); return scratch;
    case ELEMENT_BIT: kernels.elements->from_bits(scratch, stored, dim); return scratch;
    }
    __builtin_unreachable();
}
