/* Three steps:
 *
 *   1. The graph of neighbours is cut into communities. They part at every gap, but they also cut
 *      a smooth cloud into pieces.
 *   2. Going from the densest down, communities that border on each other are joined unless the
 *      density dips between them, as in ToMATo (Chazal and others, 2013).
 *   3. Rows that lie far more thinly than their cluster are left out.
 *
 * A row's radius is the distance to the last of its neighbours. Density falls as the radius to the
 * power of the data's intrinsic dimension, so the limits on radii depend on that dimension. They
 * were chosen on embeddings of text and images, on clouds and curves, and on noise. */
#include "cluster/density.h"

#include "cluster/communities.h"
#include "cluster/quantile.h"
#include "cluster/valley.h"

#include <math.h>

enum {
    NEIGHBOURS = 15,
    FEWEST_ROWS = 4,
    SCALE = 5000, /* more rows give more communities, and no larger ones */
    BORDERS = 4,  /* of each community, the heaviest */
};

/* Between two communities, links that weigh less than this in all make no border. */
static const float FAINT = 0.05F;

/* The share of all the rows that makes a cluster dominant. */
static const double DOMINANT = 0.7;

/* A distance may be exp(base + extra / dimension) times a radius. */
typedef struct {
    double base, extra;
} Limit;

/* For a border's radius beside the two clusters', a row's beside its cluster's, and the distance to
 * a row's nearest neighbour beside its neighbours' radii. */
static const Limit SADDLE = {0.1, 0.7}, SPREAD = {0.7, 2}, GAP = {0.1, 1};

typedef struct {
    double radius; /* the median of its rows' */
    double dimension;
    uint32_t parent;

    /* These count for the cluster's root, which is its densest community. */
    uint32_t rows, outliers, name;
} Community;

typedef struct {
    double radius; /* of the thinner side */
    uint32_t a, b;
} Border;

typedef struct {
    Neighbourhoods near;
    Progress *progress;
    size_t count;
    Community *communities;
    Members members;
    ARRAY(Border) borders;
    Valleys valleys;
} Clustering;

size_t density_neighbours(size_t rows) {
    return rows < FEWEST_ROWS ? 0 : MIN((size_t)sqrt((double)rows), NEIGHBOURS);
}

/* Makes every distance positive and finite. Rows that differ only as 0 and -0 are at no distance.
 */
static void mend_lists(Neighbourhoods near) {
    for (uint32_t row = 0; row < near.rows.count; row++) {
        Neighbour *list = neighbours_of(near, row);
        for (size_t i = 0; i < near.k; i++) {
            if (isinf(list[i].squared)) list[i] = i ? list[i - 1] : (Neighbour){1e100, row};
            list[i].squared = MAX(list[i].squared, 1e-100);
        }
    }
}

static double radius_of(Neighbourhoods near, size_t row) {
    return sqrt(neighbours_of(near, row)[near.k - 1].squared);
}

/* Levina and Bickel's estimate of the intrinsic dimension, from the first few neighbours. For
 * a handful of rows it errs low, which makes every limit lenient. */
static double estimate_dimension(Neighbourhoods near, const uint32_t *rows, size_t count) {
    size_t last = MIN(near.k, 5) - 1;
    double logs = 0;
    for (size_t i = 0; i < count; i++) {
        const Neighbour *list = neighbours_of(near, rows[i]);
        for (size_t j = 0; j < last; j++) logs += log(list[last].squared / list[j].squared) / 2;
    }
    return MAX((double)(count * last) / (logs + 2), 1);
}

static bool is_beyond(Limit limit, double distance, double radius, double dimension) {
    return distance > radius * exp(limit.base + limit.extra / dimension);
}

/* Weights fall with rank. They fall steeply beyond the distance of the first few neighbours, so
 * that a cluster with fewer rows than a list has still stands apart; and beyond the radius of the
 * other row, so that an outlier is no bridge. */
static float link_weight(Neighbourhoods near, const Neighbour *list, size_t rank) {
    double own = list[MIN(near.k / 3, 3)].squared,
           other = neighbours_of(near, list[rank].row)[near.k - 1].squared;
    double closeness = MIN(MIN(own, other) / list[rank].squared, 1);
    return (float)(MAX(closeness * closeness, 1e-9) / (double)(rank + 2));
}

static bool link_rows(Network *network, Neighbourhoods near, Progress *progress, Error *error) {
    size_t count = network->count = near.rows.count;
    size_t *starts = network->starts = allocate(count + 2, sizeof *starts, error);
    Link *links = network->links = allocate(count, 2 * near.k * sizeof *links, error);
    if (!starts || !links) return false;
    for (size_t i = 0; i < count * near.k; i++) starts[near.lists[i].row + 2]++;
    for (size_t row = 0; row < count; row++) starts[row + 2] += starts[row + 1] + near.k;
    for (uint32_t row = 0; row < count && progress_poll_every(1024, row, progress, error); row++) {
        const Neighbour *list = neighbours_of(near, row);
        for (size_t rank = 0; rank < near.k; rank++) {
            float weight = link_weight(near, list, rank);
            links[starts[row + 1]++] = (Link){list[rank].row, weight};
            links[starts[list[rank].row + 1]++] = (Link){row, weight};
        }
    }
    return !failed(error);
}

static bool describe_communities(Clustering *job, const uint32_t *labels, Error *error) {
    job->communities = allocate(job->count, sizeof *job->communities, error);
    double *radii = allocate(job->near.rows.count, sizeof *radii, error);
    members_sort(&job->members, labels, job->near.rows.count, job->count, error);
    for (uint32_t i = 0; i < job->count && !failed(error); i++) {
        size_t size = members_count(&job->members, i);
        const uint32_t *rows = members_of(&job->members, i);
        for (size_t j = 0; j < size; j++) radii[j] = radius_of(job->near, rows[j]);
        job->communities[i] = (Community){.radius = quantile(radii, size, 0.5),
                                          .dimension = estimate_dimension(job->near, rows, size),
                                          .parent = i,
                                          .rows = (uint32_t)size};
    }
    deallocate(radii);
    return !failed(error);
}

static int heavier_first(const void *left, const void *right) {
    const Link *a = left, *b = right;
    if (a->weight != b->weight) return a->weight > b->weight ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

static int denser_first(const void *left, const void *right) {
    const Border *a = left, *b = right;
    if (a->radius != b->radius) return a->radius < b->radius ? -1 : 1;
    if (a->a != b->a) return a->a < b->a ? -1 : 1;
    return (a->b > b->b) - (a->b < b->b);
}

static bool list_borders(Clustering *job, Network *network, Error *error) {
    if (!array_reserve(&job->borders, job->count * BORDERS, error)) return false;
    Border *borders = job->borders.items, *next = borders;
    for (uint32_t a = 0; a < job->count; a++) {
        Link *link = network->links + network->starts[a];
        Link *end = network->links + network->starts[a + 1];
        qsort(link, (size_t)(end - link), sizeof *link, heavier_first);
        for (Border *full = next + BORDERS; link < end && link->weight > FAINT && next < full;
             link++) {
            double radius = MAX(job->communities[a].radius, job->communities[link->to].radius);
            if (link->to != a) *next++ = (Border){radius, MIN(a, link->to), MAX(a, link->to)};
        }
    }
    job->borders.count = (size_t)(next - borders);
    qsort(borders, job->borders.count, sizeof *borders, denser_first);
    return true;
}

static Community *root_of(const Clustering *job, uint32_t community) {
    Community *all = job->communities;
    while (all[community].parent != community)
        community = all[community].parent = all[all[community].parent].parent;
    return &all[community];
}

static bool is_dominant(const Clustering *job, const Community *root) {
    return root->rows > DOMINANT * (double)job->near.rows.count;
}

/* The fewer the dimensions and the rows, the more a community ends at a gap that chance has left.
 */
static double needed_depth(const Clustering *job, Border border, double dimension) {
    size_t rows = members_count(&job->members, border.a) + members_count(&job->members, border.b);
    return 0.6 + hypot(5 / dimension, 40 / (double)rows);
}

/* Two clusters stay apart if a valley lies on their border, or if that border is much thinner than
 * both of them, as where background rows lead from one to the other. Among a large cloud's many
 * borders some dip by chance, so beside a dominant cluster, a valley must be deeper. */
static bool try_border(Clustering *job, Border border, Error *error) {
    Community *a = root_of(job, border.a), *b = root_of(job, border.b);
    Community *dense = a->radius < b->radius ? a : b, *thin = dense == a ? b : a;
    double dimension =
        (job->communities[border.a].dimension + job->communities[border.b].dimension) / 2;
    if (a == b || is_beyond(SADDLE, border.radius, thin->radius, dimension)) return true;
    double depth;
    if (!valley_depth(&job->valleys, border.a, border.b, &depth, error)) return false;
    if (depth > needed_depth(job, border, dimension) + (is_dominant(job, a) || is_dominant(job, b)))
        return true;
    thin->parent = dense->parent;
    dense->rows += thin->rows;
    return true;
}

static bool has_dominant(const Clustering *job) {
    for (size_t i = 0; i < job->count; i++)
        if (is_dominant(job, &job->communities[i])) return true;
    return false;
}

/* Once there is a dominant cluster, the borders that were tried before it arose are tried again. */
static bool join_communities(Clustering *job, Error *error) {
    const Border *borders = job->borders.items;
    for (int pass = 0; pass == 0 || (pass == 1 && has_dominant(job)); pass++)
        for (size_t i = 0; i < job->borders.count; i++) {
            if (i && denser_first(&borders[i - 1], &borders[i]) == 0) continue;
            if (!try_border(job, borders[i], error) || !progress_poll(job->progress, error))
                return false;
        }
    return true;
}

/* A row is an outlier if it lies far more thinly than the heart of its cluster, or if even its
 * nearest neighbour is well beyond the radius that its neighbours have. */
static bool is_outlier(const Clustering *job, size_t row, const Community *root) {
    Neighbourhoods near = job->near;
    const Neighbour *list = neighbours_of(near, row);
    double radii = 0;
    for (size_t i = 0; i < near.k; i++) radii += radius_of(near, list[i].row);
    return is_beyond(SPREAD, radius_of(near, row), root->radius, root->dimension) ||
           is_beyond(GAP, sqrt(list[0].squared), radii / (double)near.k, root->dimension);
}

/* A cluster with many outliers is only background. One that has all the rows, and few outliers,
 * stands out from nothing. */
static bool is_cluster(const Community *root, size_t rows) {
    if (root->rows == rows) return root->outliers > rows / 5;
    return root->outliers <= root->rows / 3 && root->rows > 1;
}

static void label_rows(Clustering *job, uint32_t *labels) {
    size_t count = job->near.rows.count;
    for (uint32_t row = 0; row < count; row++) {
        Community *root = root_of(job, labels[row]);
        if (is_outlier(job, row, root)) {
            root->outliers++;
            labels[row] = NO_CLUSTER;
        } else {
            root->name = row;
        }
    }
    for (size_t row = 0; row < count; row++) {
        const Community *root = labels[row] == NO_CLUSTER ? NULL : root_of(job, labels[row]);
        labels[row] = root && is_cluster(root, count) ? root->name : NO_CLUSTER;
    }
}

bool cluster_by_density(Neighbourhoods near, uint32_t *labels, Progress *progress, Error *error) {
    for (size_t row = 0; row < near.rows.count; row++) labels[row] = NO_CLUSTER;
    if (!near.k) return true;
    mend_lists(near);
    Clustering job = {.near = near, .progress = progress};
    Network network = {0};
    bool done = link_rows(&network, near, progress, error) &&
                find_communities(&network, SCALE, labels, progress, error);
    job.count = network.count;
    done = done && describe_communities(&job, labels, error) &&
           list_borders(&job, &network, error) &&
           valleys_open(&job.valleys, near, &job.members, job.count, progress, error) &&
           join_communities(&job, error);
    if (done) label_rows(&job, labels);
    network_free(&network);
    deallocate(job.communities);
    members_free(&job.members);
    array_free(&job.borders);
    valleys_close(&job.valleys);
    return done;
}
