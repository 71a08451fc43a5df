/* Whether a chunk's centroid gives away a row that has been removed.
 *
 * The residuals of the rows that a mean was taken of sum to zero, so the remaining ones add up to
 * minus the removed ones, plus the noise of centroid_blur. That noise hides an ordinary row of a
 * large chunk. It does not hide an outlier, many rows alike, or a row of a small chunk. So this
 * decodes the rows as a reader of the file could, and sees how near that comes. */
#pragma once

#include "codes/chunk.h"

typedef struct {
    int dim;
    float *sum;                               /* of the remaining sealed rows' residuals */
    FloatArray removed;                       /* the residuals of the removed sealed rows */
    float nearest_remaining, nearest_removed; /* distances from the centroid */
} Exposure;

/* It must be freed even if this fails. */
bool exposure_init(Exposure *exposure, int dim, Error *error);
void exposure_free(Exposure *exposure);

/* A row is `sealed` if it had a share in the mean. */
void exposure_add_remaining(Exposure *exposure, const Chunk *chunk, size_t row, bool sealed);
bool exposure_add_removed(Exposure *exposure, const Chunk *chunk, size_t row, bool sealed,
                          Error *error);

bool exposure_is_high(const Exposure *exposure, const float *centroid);

/* Whether it is unsafe to reuse a chunk's centroid for other rows, whose mean is given. It is
 * unsafe if the difference of the two points at one of the chunk's own rows, because the reused
 * centroid would still reveal that row after it was erased. True on failure too. */
bool exposure_if_shared(const Chunk *chunk, const float *other_mean, Error *error);
