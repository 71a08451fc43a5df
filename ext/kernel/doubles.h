/* Dense linear algebra in double precision, under vec_pca and vec_align. */
#pragma once

#include "base/common.h"

enum { STRIP = 32 }; /* the columns of a product that one call of add_products works on */

typedef struct {
    double (*dot)(const double *a, const double *b, size_t count);

    /* to += factor * from */
    void (*add_multiple)(double *to, double factor, const double *from, size_t count);

    /* Adds a's transpose times b to `sums`. Both have `depth` rows; a has `width` columns, a
     * multiple of STRIP, and b has STRIP. In all three, rows are `stride` apart. */
    void (*add_products)(double *sums, const double *a, size_t width, const double *b, size_t depth,
                         size_t stride);
} DoubleKernels;
