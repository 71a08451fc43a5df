/* An affine map from vectors to vectors, and the blob that holds it. */
#pragma once

#include "base/memory.h"
#include "project/grid.h"

/* Fitting one takes memory for several square matrices, and cubic time. */
enum { MAX_TRANSFORM_DIM = 4096 };

/* It points into its blob. */
typedef struct {
    int from_dim, to_dim;
    const uint8_t *offsets, *matrix;
} Transform;

/* Makes the blob of x -> matrix (x - origin). A NULL origin is zero. */
bool transform_write(Buffer *blob, Grid matrix, const double *origin, Error *error);

/* Checks the header and the size, and the checksum too unless the bytes are known to be `sound`. */
bool transform_open(Transform *transform, const void *blob, size_t size, bool sound, Error *error);

/* Gives the same bits on every CPU. `scratch` has room for from_dim floats. An element of the
 * result is not finite if it is beyond float32. */
void transform_apply(const Transform *transform, const float *vector, float *scratch, float *out);
