#include "kernel/element_type.h"

#include "kernel/kernel.h"

#include <string.h>

size_t elements_size(ElementType type, int dim) {
    switch (type) {
    case ELEMENT_FLOAT32: return (size_t)dim * sizeof(float);
    case ELEMENT_FLOAT16: return (size_t)dim * sizeof(uint16_t);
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
    }
    __builtin_unreachable();
}

const float *elements_unpack(ElementType type, float *scratch, const void *stored, int dim) {
    switch (type) {
    case ELEMENT_FLOAT32: return stored;
    case ELEMENT_FLOAT16: kernels.elements->from_halves(scratch, stored, dim); return scratch;
    }
    __builtin_unreachable();
}
