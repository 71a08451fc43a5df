/* The settings that every step of making a map reads. */
#pragma once

#include "base/progress.h"
#include "kernel/dense.h"
#include "kernel/forces.h"

typedef enum { METHOD_UMAP, METHOD_TSNE, METHOD_PCA } Method;

typedef struct {
    Method method;
    int neighbours;    /* UMAP: how many, counting the row itself */
    double min_dist;   /* UMAP: how tightly points may pack, from 0 to 1 */
    double perplexity; /* t-SNE */
    uint64_t seed;
    int threads;
    Progress *progress;
} Projection;

/* The share of a progress bar that comes before the layout. */
static const double GRAPH_SHARE = 0.4;
