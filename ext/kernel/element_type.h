/* The types in which a vector's elements can be stored. Vectors in memory are always float32,
 * which holds every type's values exactly: a bit is 0 or 1. */
#pragma once

#include "base/common.h"
#include "base/error.h"

/* Bit i of a vector is bit i % 8 of byte i / 8, counted from the least significant, and the
 * dimension of such a vector is a multiple of 8. */
typedef enum { ELEMENT_FLOAT32, ELEMENT_FLOAT16, ELEMENT_INT8, ELEMENT_BIT } ElementType;

static inline bool element_is_float(ElementType type) {
    return type == ELEMENT_FLOAT32 || type == ELEMENT_FLOAT16;
}

const char *element_name(ElementType type);

/* The bytes of a stored vector. */
size_t elements_size(ElementType type, int dim);

/* Fails unless each element is one of an integer type's values. Any will do for a float type. */
bool elements_check(ElementType type, const float *vector, int dim, Error *error);

/* Writes elements_size() bytes of a vector that passes that check. It rounds each element to a
 * float16, and fails if one is beyond that type's range. */
bool elements_pack(ElementType type, void *out, const float *vector, int dim, Error *error);

/* The stored vector as floats, which are written to `scratch` unless they are floats already. */
const float *elements_unpack(ElementType type, float *scratch, const void *stored, int dim);
