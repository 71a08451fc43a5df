/* Communities in a weighted graph, by the Louvain method (Blondel and others, 2008). */
#pragma once

#include "base/memory.h"
#include "base/progress.h"

typedef struct {
    uint32_t to;
    float weight;
} Link;

/* Every link is listed at both ends: a node's run from starts[node] to starts[node + 1]. Links may
 * repeat, and join a node to itself. A zeroed one can be freed. */
typedef struct {
    size_t count;
    size_t *starts;
    Link *links;
} Network;

/* Labels each node with its community, and replaces the network with that of the communities, in
 * which no link repeats. Under modularity, communities grow with the network; here they are as in
 * a network of at most `scale` nodes. */
bool find_communities(Network *network, size_t scale, uint32_t *labels, Progress *progress,
                      Error *error);

void network_free(Network *network);
