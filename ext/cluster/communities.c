#include "cluster/communities.h"

#include "base/random.h"
#include "cluster/members.h"

enum { MAX_PASSES = 8 };

/* Sums of weights by community, which take no time to clear. */
typedef struct {
    float *sums;
    uint32_t *used;
    size_t count;
} Tally;

/* Each array has an item for each node of the first network, and serves the smaller ones too. */
typedef struct {
    double resolution; /* the weight expected between two nodes, over their degrees' product */
    uint32_t *community, *order;
    double *degrees, *volumes; /* of nodes, and of communities */
    Tally tally;
    Progress *progress;
} Louvain;

void network_free(Network *network) {
    deallocate(network->starts);
    deallocate(network->links);
    *network = (Network){0};
}

static void tally_link(Tally *tally, uint32_t community, float weight) {
    if (tally->sums[community] == 0) tally->used[tally->count++] = community;
    tally->sums[community] += weight;
}

static Link tally_take(Tally *tally) {
    uint32_t community = tally->used[--tally->count];
    Link link = {community, tally->sums[community]};
    tally->sums[community] = 0;
    return link;
}

/* Every node starts in a community of its own, and they take their turns in a shuffled order. */
static void start_level(Louvain *louvain, const Network *network) {
    Random random = {0};
    for (uint32_t node = 0; node < network->count; node++) {
        double degree = 0;
        for (size_t i = network->starts[node]; i < network->starts[node + 1]; i++)
            degree += network->links[i].weight;
        louvain->degrees[node] = louvain->volumes[node] = degree;
        louvain->community[node] = node;
        uint32_t turn = random_below(&random, node + 1);
        louvain->order[node] = louvain->order[turn];
        louvain->order[turn] = node;
    }
}

/* Puts a node in the community that gains most by it. Returns whether that is another one. */
static bool move_node(Louvain *louvain, const Network *network, uint32_t node) {
    Tally *tally = &louvain->tally;
    for (size_t i = network->starts[node]; i < network->starts[node + 1]; i++) {
        Link link = network->links[i];
        if (link.to != node) tally_link(tally, louvain->community[link.to], link.weight);
    }
    uint32_t old = louvain->community[node], best = old;
    double degree = louvain->degrees[node], price = degree * louvain->resolution;
    louvain->volumes[old] -= degree;
    double most = tally->sums[old] - price * louvain->volumes[old];
    while (tally->count) {
        Link link = tally_take(tally);
        double gain = link.weight - price * louvain->volumes[link.to];
        if (gain > most) best = link.to, most = gain;
    }
    louvain->volumes[best] += degree;
    louvain->community[node] = best;
    return best != old;
}

/* Stops once under a hundredth of the nodes move in a pass. */
static bool move_nodes(Louvain *louvain, const Network *network, Error *error) {
    size_t moved = network->count;
    for (int pass = 0; pass < MAX_PASSES && moved > network->count / 100; pass++) {
        moved = 0;
        for (size_t turn = 0; turn < network->count; turn++) {
            moved += move_node(louvain, network, louvain->order[turn]);
            if (!progress_poll_every(1024, turn, louvain->progress, error)) return false;
        }
    }
    return true;
}

/* Numbers the communities from 0 without gaps, and returns how many there are. */
static size_t renumber(Louvain *louvain, size_t nodes) {
    uint32_t *numbers = memset(louvain->order, 0, nodes * sizeof *numbers), count = 0;
    for (size_t node = 0; node < nodes; node++) {
        uint32_t *number = &numbers[louvain->community[node]];
        if (!*number) *number = ++count;
        louvain->community[node] = *number - 1;
    }
    return count;
}

/* Replaces the network with one that has a node for each community. */
static bool contract(Louvain *louvain, Network *network, Error *error) {
    Network next = {.count = renumber(louvain, network->count)};
    next.starts = allocate(next.count + 1, sizeof *next.starts, error);
    next.links = allocate(network->starts[network->count], sizeof *next.links, error);
    Members members = {0};
    members_sort(&members, louvain->community, network->count, next.count, error);
    size_t written = 0;
    for (size_t group = 0; group < next.count && !failed(error); group++) {
        for (size_t member = members.starts[group]; member < members.starts[group + 1]; member++) {
            uint32_t node = members.items[member];
            for (size_t i = network->starts[node]; i < network->starts[node + 1]; i++)
                tally_link(&louvain->tally, louvain->community[network->links[i].to],
                           network->links[i].weight);
        }
        while (louvain->tally.count) next.links[written++] = tally_take(&louvain->tally);
        next.starts[group + 1] = written;
        progress_poll_every(64, group, louvain->progress, error);
    }
    members_free(&members);
    network_free(network);
    *network = next;
    return !failed(error);
}

static bool run_levels(Louvain *louvain, Network *network, size_t scale, uint32_t *labels,
                       Error *error) {
    size_t count = network->count;
    double total = 0;
    for (size_t i = 0; i < network->starts[count]; i++) total += network->links[i].weight;
    louvain->resolution = (double)count / (double)MIN(count, scale) / total;
    for (uint32_t node = 0; node < count; node++) labels[node] = node;
    for (size_t before = SIZE_MAX; network->count < before;) {
        before = network->count;
        start_level(louvain, network);
        if (!move_nodes(louvain, network, error) || !contract(louvain, network, error))
            return false;
        for (size_t node = 0; node < count; node++) labels[node] = louvain->community[labels[node]];
    }
    return true;
}

bool find_communities(Network *network, size_t scale, uint32_t *labels, Progress *progress,
                      Error *error) {
    size_t count = network->count;
    uint32_t *numbers = allocate(3 * count, sizeof *numbers, error);
    double *degrees = allocate(2 * count, sizeof *degrees, error);
    float *sums = allocate(count, sizeof *sums, error);
    if (numbers && degrees && sums) {
        Louvain louvain = {.community = numbers,
                           .order = numbers + count,
                           .degrees = degrees,
                           .volumes = degrees + count,
                           .tally = {sums, numbers + 2 * count, 0},
                           .progress = progress};
        run_levels(&louvain, network, scale, labels, error);
    }
    deallocate(numbers);
    deallocate(degrees);
    deallocate(sums);
    return !failed(error);
}
