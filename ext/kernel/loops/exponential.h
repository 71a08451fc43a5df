/* The exponential function, as roughly as a gradient may have it. */
#pragma once

#include "kernel/simd.h"

/* e^-x for x >= 0, to a relative error of 1e-4, down to a floor that keeps denormals away. */
INLINE Floats exp_negative(Floats x) {
    const float rounder = 0x1.8p23F; /* beside it, a float's low bits hold the nearest integer */
    Floats power = choose(x < 20, x, splat(20)) * -1.44269504F;
    Floats rounded = power + rounder, rest = power - (rounded - rounder);
    Floats mantissa = (1 + 0.6932829F * rest) + rest * rest * (0.2422110F + 0.0550089F * rest);
    return (Floats)((Words)mantissa + ((Words)rounded << 23));
}
