/* The types in which a vector's elements can be stored. Vectors in memory are always float32. */
#pragma once

#include "base/common.h"
#include "base/error.h"

typedef enum { ELEMENT_FLOAT32, ELEMENT_FLOAT16 } ElementType;

/* The bytes of a stored vector. */
size_t elements_size(ElementType type, int dim);

/* Writes elements_size() bytes, rounding each element. Fails if one is beyond the type's range. */
bool elements_pack(ElementType type, void *out, const float *vector, int dim, Error *error);

/* The stored vector as floats, which are written to `scratch` unless they are floats already. */
const float *elements_unpack(ElementType type, float *scratch, const void *stored, int dim);
