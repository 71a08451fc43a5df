/* Compact codes of vectors, and the bounds that they give on a distance.
 *
 * A row is coded by what is left of it after a centroid is taken away. Each element of that
 * residual becomes a level from 0 to 255, standing for offset + step * level. The levels' high four
 * bits form the coarse plane and their low four the fine plane. In each plane, byte i of a row
 * holds element i in its low half, and element i + code_bytes(dim) in its high half.
 *
 * The row also keeps the length of the error that each precision makes. The true vector lies in a
 * ball of that radius around the decoded one, so the triangle inequality bounds its distance from a
 * query, and Cauchy-Schwarz its dot product. The bounds allow for their own rounding too.
 *
 * For L1 distances, what is called the length of an error is its L1 norm over the root of the
 * dimension. */
#pragma once

#include "base/common.h"

enum {
    CODE_PADDING = 64, /* the loops may read this many bytes past the end of any array of Codes */
    SPARE_ROWS = 3,    /* and this many rows past the end of the coarse plane */
    MAX_RUN = 256,
    FACTORS_AHEAD = 48, /* rows; the caller should prefetch the factors of those at the start */
};

static inline size_t code_bytes(int dim) {
    return ((size_t)dim + 1) / 2;
}

/* Floats of working space for one vector: two halves, each padded. */
static inline size_t code_span(int dim) {
    return 2 * round_up(code_bytes(dim), CODE_PADDING);
}

/* Arrays with an entry for each row. A row too extreme for float32 factors has a NaN step, which
 * makes its bounds NaN: it is never ruled out. */
typedef struct {
    float *offsets, *steps;
    float *norms;     /* of the residual that the coarse plane decodes to */
    uint32_t *errors; /* two 16-bit fractions of the largest possible error: coarse, then fine */
    uint8_t *coarse;
    uint8_t *fine; /* NULL when it was not loaded */
} Codes;

/* The units of the stored errors, in steps times the root of the dimension. */
static const float COARSE_ERROR = 8.1F / 65535, FINE_ERROR = 0.51F / 65535;

/* The length of the error that a row's coarse plane makes. */
static inline float code_coarse_error(const Codes *codes, size_t row, int dim) {
    return codes->steps[row] * (float)(codes->errors[row] & 0xFFFF) * COARSE_ERROR *
           __builtin_sqrtf((float)dim);
}

/* A query's residual from one centroid, quantised to 8 bits. The kernels bound its code distance
 * from a row, which is the Euclidean distance; or with `dot`, minus the dot product; or with `l1`,
 * the L1 distance. */
typedef struct {
    int dim;
    bool dot, l1;
    float *scaled;  /* code_span(dim) floats, at first zero: the residual, in `unit`s */
    int8_t *levels; /* as many bytes: the same, rounded */

    /* An error's radius counts min(1, error_share + radius * share_per_radius) times. At 1 the
     * bounds are certain; below it they are only likely. */
    float error_share;
    double share_per_radius;

    /* A query at the centroid gets so small a unit that estimates overflow, unless this is set.
     * Bounds need it to be 0. */
    float least_unit;

    /* Set by quantise_query. */
    double unit;
    float per_unit;
    float sum, norm, error;  /* of the levels, and of their rounding */
    double base, base_slack; /* the centroid's share of the code distance, with `dot` */
} QuantisedQuery;

typedef struct {
    double lower, upper;
} Bounds;

/* Up to MAX_RUN consecutive rows. */
typedef struct {
    const Codes *codes;
    size_t first;
    int count;
    const uint8_t *next; /* the coarse codes that will be read after these, to be fetched early */
} Run;

/* As many rows of `bytes` each, padded as a coarse plane is. Those at `next` will follow them. */
typedef struct {
    const uint8_t *start, *next;
    size_t bytes;
    int count;
} Plane;

typedef struct {
    /* Codes one row. `work` holds code_span(dim) floats. */
    void (*encode)(const Codes *codes, size_t row, const float *vector, const float *centroid,
                   int dim, bool l1, float *work);

    void (*quantise_query)(QuantisedQuery *quantised, const float *query, const float *centroid);
} CodeKernels;

/* Bounds rows from their coarse plane. Lists those that may be within `limit`, as positions in the
 * run, and returns their number. */
typedef int Prune(const QuantisedQuery *quantised, Run run, double limit, uint8_t *kept,
                  Bounds *bounds);

typedef struct {
    Prune *prune;
} L1Kernels;

/* Of these, only `refine` takes a query with `l1`. */
typedef struct {
    Prune *prune;

    /* Estimates each row's code distance, in the query's units: squared if it is Euclidean, and
     * without the centroid's share otherwise. `estimates` needs CODE_PADDING bytes to spare. */
    void (*estimate)(const QuantisedQuery *quantised, Run run, float *estimates);

    /* Bounds one row from both planes. */
    Bounds (*refine)(const QuantisedQuery *quantised, const Codes *codes, size_t row);
} BoundKernels;
