/* t-SNE's repulsion between all pairs of points, by the method of Barnes and Hut: a far part of a
 * k-d tree acts as one body. The points of a leaf walk the tree together, a SIMD lane each. */
#pragma once

#include "base/progress.h"
#include "kernel/forces.h"

typedef struct TreeNode TreeNode;

typedef struct {
    size_t count, leaves;
    uint32_t *order; /* the points, LANE_GROUP to a leaf */
    Body *bodies;    /* in that order; those that fill up the last leaf weigh nothing */
    TreeNode *nodes;
    double tightest; /* the leaves' least spread since they were dealt */
} Tree;

bool tree_open(Tree *tree, size_t count, Error *error);
void tree_close(Tree *tree);

/* Takes in where the points are now, and deals them into leaves anew once those have spread. */
bool tree_update(Tree *tree, const Point *points, Progress *progress, Error *error);

/* The push on a leaf's points from all the points, themselves included. */
Repulsion tree_repel(const Tree *tree, size_t leaf);
