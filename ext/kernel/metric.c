#include "kernel/metric.h"

#include "kernel/kernel.h"

#include <math.h>
#include <stddef.h>

const char *const METRIC_NAMES[] = {"cosine", "l2", "dot", "l1", "hamming", NULL};

static double cosine(const float *a, const float *b, int dim) {
    Products sums = kernels.measure->products(a, b, dim);
    double ratio = sums.ab / sqrt(sums.aa * sums.bb);
    return ratio > 1 ? 1 : ratio < -1 ? -1 : ratio;
}

double metric_measure(Metric metric, const float *a, const float *b, int dim) {
    switch (metric) {
    case METRIC_COSINE: return cosine(a, b, dim);
    case METRIC_L2: return sqrt(kernels.measure->squared_l2(a, b, dim));
    case METRIC_DOT: return kernels.measure->dot(a, b, dim);
    case METRIC_L1:
    case METRIC_HAMMING: return kernels.measure->l1(a, b, dim);
    }
    __builtin_unreachable();
}
