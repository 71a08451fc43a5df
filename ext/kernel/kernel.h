/* The SIMD loops, in families. Each family is one file in loops/, compiled once for each
 * instruction set; `kernels` points at the set chosen for this process. */
#pragma once

#include "base/error.h"
#include "kernel/bags.h"
#include "kernel/bits.h"
#include "kernel/codes.h"
#include "kernel/dense.h"
#include "kernel/doubles.h"
#include "kernel/elements.h"
#include "kernel/forces.h"
#include "kernel/measure.h"
#include "kernel/sgns.h"
#include "kernel/signs.h"
#include "kernel/tiles.h"

/* Each family's type and name, with `set` passed along. */
// clang-format off
#define KERNEL_FAMILIES(FAMILY, set) \
    FAMILY(CodeKernels, codes, set) \
    FAMILY(BoundKernels, bounds, set) \
    FAMILY(L1Kernels, l1, set) \
    FAMILY(BitKernels, bits, set) \
    FAMILY(TileKernels, tiles, set) \
    FAMILY(SignKernels, signs, set) \
    FAMILY(DenseKernels, dense, set) \
    FAMILY(DoubleKernels, doubles, set) \
    FAMILY(ElementKernels, elements, set) \
    FAMILY(ForceKernels, forces, set) \
    FAMILY(BagKernels, bags, set) \
    FAMILY(SgnsKernels, sgns, set) \
    FAMILY(MeasureKernels, measure, set)
// clang-format on

#define KERNEL_FIELD(Type, family, set) const Type *family;

typedef struct {
    const char *name;
    KERNEL_FAMILIES(KERNEL_FIELD, )
} Kernels;

extern Kernels kernels;

/* Chooses, once, the best set that the CPU has, or the one that VECSIM_KERNEL names. */
bool kernels_choose(Error *error);
