/* The weighted graph of near neighbours that UMAP and t-SNE lay out. */
#pragma once

#include "project/settings.h"

enum { MAX_NEIGHBOURS = 600 };

/* Every edge is listed at both ends: a row's run from starts[row] to starts[row + 1]. LANE_GROUP
 * spare ones follow the last. A zeroed Graph can be freed. */
typedef struct {
    size_t *starts;
    uint32_t *others;
    float *weights;
} Graph;

/* Links each row to its k nearest, with the weights of options.method. They fall off with distance
 * at the rate that gives the row a `breadth` of neighbours in effect: UMAP's count, or t-SNE's
 * perplexity. */
bool graph_build(Graph *graph, Matrix rows, size_t k, double breadth, Projection options,
                 Error *error);
void graph_free(Graph *graph);
