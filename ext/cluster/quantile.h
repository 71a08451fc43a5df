/* Order statistics. */
#pragma once

#include "base/common.h"

/* The value that `share` of the others lie below, for a share under 1. It sorts the values. */
double quantile(double *values, size_t count, double share);
