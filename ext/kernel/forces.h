/* The forces that lay a map out in the plane. Each loop works on up to LANE_GROUP points at once,
 * so the arrays that it reads run on for that many valid items past their end. */
#pragma once

#include "base/common.h"

enum { LANE_GROUP = 16 };

typedef struct {
    float x, y;
} Point;

/* One round of UMAP's descent. Each point moves on its own, against where the others were. */
typedef struct {
    const Point *from;
    Point *to;
    uint32_t count;
    const uint32_t *partners; /* `steps` pairs of arrays, `stride` apart, of a neighbour a point */
    size_t stride;
    int steps;
    int pushes; /* random points that repel in each step */
    float a, b; /* points at distance d are 1 / (1 + a d^2b) alike */
    float rate;
    uint64_t seed;
} UmapRound;

/* Several points taken as one. */
typedef struct {
    Point at;
    float mass;
} Body;

/* With q = 1 / (1 + d^2): the sums of q^2 times the offset from each body, and of q. */
typedef struct {
    float x[LANE_GROUP], y[LANE_GROUP], closeness[LANE_GROUP];
} Repulsion;

typedef struct {
    /* Moves the points from `begin`, a multiple of LANE_GROUP, to `end`. */
    void (*umap_move)(const UmapRound *round, size_t begin, size_t end);

    /* t-SNE: the sum of weight times q times the offset to each of `count` others. */
    Point (*attract)(Point point, const Point *points, const uint32_t *others, const float *weights,
                     size_t count);

    /* t-SNE: adds the push of the bodies on LANE_GROUP points. */
    void (*repel)(const Body *group, const Body *bodies, size_t count, Repulsion *sums);
} ForceKernels;
