/* The measures of the kernel set in use, against plain sums in long double, and to the last bit
 * against the order of additions that every set must follow. */
#include "base/random.h"
#include "kernel/kernel.h"
#include "kernel/metric.h"

#include "check.h"

#include <math.h>

/* Exactly the size, so that a sanitizer sees any read past the end. */
static float *random_vector(Random *random, int dim, float scale) {
    float *vector = malloc((size_t)dim * sizeof *vector);
    CHECK(vector, "out of memory");
    for (int i = 0; i < dim; i++) vector[i] = (2 * random_unit(random) - 1) * scale;
    return vector;
}

static void check_metric(Metric metric, const float *a, const float *b, int dim,
                         long double expected, long double size) {
    double measure = metric_measure(metric, a, b, dim);
    CHECK(fabsl(measure - expected) <= 1e-12 * size, "%s of %d dimensions is %g, not %g",
          METRIC_NAMES[metric], dim, measure, (double)expected);
}

typedef double Term(double a, double b);

static double product(double a, double b) {
    return a * b;
}

static double squared_difference(double a, double b) {
    return (a - b) * (a - b);
}

static double absolute_difference(double a, double b) {
    return fabs(a - b);
}

static double sum_in_order(Term *term, const float *a, const float *b, int dim) {
    double sums[16] = {0}, rest = 0;
    for (int i = 0; i < dim; i++) *(i < dim - dim % 8 ? &sums[i % 16] : &rest) += term(a[i], b[i]);
    for (int half = 8; half > 0; half /= 2)
        for (int i = 0; i < half; i++) sums[i] += sums[i + half];
    return sums[0] + rest;
}

static void check_bits(const float *a, const float *b, int dim) {
    Products sums = kernels.measure->products(a, b, dim);
    CHECK(sums.ab == sum_in_order(product, a, b, dim) &&
              sums.aa == sum_in_order(product, a, a, dim) &&
              sums.bb == sum_in_order(product, b, b, dim),
          "the products of %d dimensions", dim);
    CHECK(kernels.measure->dot(a, b, dim) == sums.ab, "the dot product of %d dimensions", dim);
    CHECK(kernels.measure->squared_l2(a, b, dim) == sum_in_order(squared_difference, a, b, dim),
          "the distance in %d dimensions", dim);
    CHECK(kernels.measure->l1(a, b, dim) == sum_in_order(absolute_difference, a, b, dim),
          "the L1 distance in %d dimensions", dim);
}

static void check_pair(Random *random, int dim, float a_scale, float b_scale) {
    float *a = random_vector(random, dim, a_scale), *b = random_vector(random, dim, b_scale);
    long double ab = 0, aa = 0, bb = 0, apart = 0, blocks = 0;
    for (int i = 0; i < dim; i++) {
        long double x = a[i], y = b[i];
        ab += x * y, aa += x * x, bb += y * y, apart += (x - y) * (x - y), blocks += fabsl(x - y);
    }
    check_metric(METRIC_DOT, a, b, dim, ab, sqrtl(aa * bb));
    check_metric(METRIC_L2, a, b, dim, sqrtl(apart), sqrtl(apart));
    check_metric(METRIC_COSINE, a, b, dim, ab / sqrtl(aa * bb), 1);
    check_metric(METRIC_L1, a, b, dim, blocks, blocks);
    check_bits(a, b, dim);

    a[random_below(random, (uint32_t)dim)] = dim % 2 ? NAN : INFINITY;
    for (Metric metric = METRIC_COSINE; metric <= METRIC_L1; metric++)
        CHECK(!isfinite(metric_measure(metric, a, b, dim)), "%s, %d", METRIC_NAMES[metric], dim);
    free(a);
    free(b);
}

static void check_dim(Random *random, int dim) {
    static const float SCALES[] = {1e-39F, 1e-3F, 1, 3e38F};
    for (size_t a = 0; a < COUNT_OF(SCALES); a++)
        for (size_t b = 0; b < COUNT_OF(SCALES); b++) check_pair(random, dim, SCALES[a], SCALES[b]);
}

int main(void) {
    static const int LARGE[] = {300, 384, 767, 768, 1537, 4096, MAX_DIM - 1, MAX_DIM};
    Error error = {0};
    CHECK(kernels_choose(&error), "%s", error.message);
    Random random = {1};
    for (int dim = 1; dim <= 260; dim++) check_dim(&random, dim);
    for (size_t i = 0; i < COUNT_OF(LARGE); i++) check_dim(&random, LARGE[i]);
    return 0;
}
