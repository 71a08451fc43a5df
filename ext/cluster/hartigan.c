#include "cluster/hartigan.h"

#include "base/memory.h"
#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 100 };

/* A centroid's move changes its distance from a row by about the move's length over the root of the
 * dimension. The bounds allow for this many times that. */
static const double DRIFT_MARGIN = 16;

/* The rounds end once one saves less than this share of the inertia. */
static const double LEAST_GAIN = 2e-5;

typedef struct HartiganCluster {
    size_t size;
    float drift;            /* what its last move may have done to a distance */
    float joining, leaving; /* the roots of what a row's squared distance counts for the inertia */
} Cluster;

static size_t means_size(const Hartigan *hartigan) {
    return hartigan->options.k * (size_t)hartigan->rows.dim * sizeof(float);
}

bool hartigan_init(Hartigan *hartigan, Matrix rows, KMeans options, const float *centroids,
                   Error *error) {
    *hartigan = (Hartigan){rows, options, .choices = MIN(options.k, MOST_CANDIDATES)};
    hartigan->candidates = allocate(rows.count, hartigan->choices * sizeof(Candidate), error);
    hartigan->means = allocate(1, means_size(hartigan), error);
    hartigan->earlier = allocate(1, means_size(hartigan), error);
    hartigan->clusters = allocate(options.k, sizeof(Cluster), error);
    if (failed(error)) return false;
    memcpy(hartigan->earlier, centroids, means_size(hartigan));
    return true;
}

void hartigan_free(Hartigan *hartigan) {
    deallocate(hartigan->candidates);
    deallocate(hartigan->means);
    deallocate(hartigan->earlier);
    deallocate(hartigan->clusters);
}

void hartigan_note(Hartigan *hartigan, size_t row, uint32_t label, const Distances *distances) {
    uint32_t nearest[MOST_CANDIDATES] = {label};
    distances_runners_up(distances, label, nearest + 1, hartigan->choices - 1);
    for (size_t i = 0; i < hartigan->choices; i++)
        hartigan->candidates[row * hartigan->choices + i] =
            (Candidate){nearest[i], (float)sqrt(distances_squared(distances, nearest[i]))};
}

static float *mean_of(const Hartigan *hartigan, size_t cluster) {
    return hartigan->means + cluster * (size_t)hartigan->rows.dim;
}

/* A cluster's only row never leaves it. */
static void set_size(Cluster *cluster, size_t size) {
    cluster->size = size;
    cluster->joining = sqrtf((float)size / (float)(size + 1));
    cluster->leaving = size > 1 ? sqrtf((float)size / (float)(size - 1)) : 0;
}

static void add_row(Hartigan *hartigan, uint32_t label, const float *row, int sign) {
    Cluster *cluster = &hartigan->clusters[label];
    set_size(cluster, cluster->size + (size_t)sign);
    float *mean = mean_of(hartigan, label), share = (float)sign / (float)cluster->size;
    for (int i = 0, dim = hartigan->rows.dim; i < dim; i++)
        mean[i] += share * row[i] - share * mean[i];
}

static void measure(const Hartigan *hartigan, const float *row, Candidate *candidate) {
    const float *mean = mean_of(hartigan, candidate->cluster);
    candidate->distance = (float)sqrt(kernels.measure->squared_l2(row, mean, hartigan->rows.dim));
}

static float cost_of_joining(const Hartigan *hartigan, const Candidate *candidate) {
    return candidate->distance * hartigan->clusters[candidate->cluster].joining;
}

/* Widens the bounds by the drift. False if they show that the row stays where it is. */
static bool may_move(const Hartigan *hartigan, Candidate *own) {
    const Cluster *clusters = hartigan->clusters;
    float least = INFINITY;
    for (Candidate *other = own + 1; other < own + hartigan->choices; other++) {
        other->distance -= clusters[other->cluster].drift;
        least = MIN(least, cost_of_joining(hartigan, other));
    }
    own->distance += clusters[own->cluster].drift;
    return least < own->distance * clusters[own->cluster].leaving;
}

/* Moves the row to its best candidate, and returns what that saves. */
static double move_row(Hartigan *hartigan, const float *row, Candidate *own) {
    measure(hartigan, row, own);
    double staying = own->distance * hartigan->clusters[own->cluster].leaving, least = staying;
    Candidate *best = own;
    for (Candidate *other = own + 1; staying > 0 && other < own + hartigan->choices; other++) {
        if (!(cost_of_joining(hartigan, other) < least)) continue;
        measure(hartigan, row, other);
        if (!(cost_of_joining(hartigan, other) < least)) continue;
        least = cost_of_joining(hartigan, other);
        best = other;
    }
    if (best == own) return 0;
    Candidate left = *own;
    *own = *best;
    *best = left;
    Cluster *from = &hartigan->clusters[left.cluster], *to = &hartigan->clusters[own->cluster];
    best->distance *= from->leaving * from->leaving;
    own->distance *= to->joining * to->joining;
    add_row(hartigan, left.cluster, row, -1);
    add_row(hartigan, own->cluster, row, 1);
    return staying * staying - least * least;
}

static void find_drift(Hartigan *hartigan) {
    int dim = hartigan->rows.dim;
    double share = MIN(DRIFT_MARGIN / sqrt(dim), 1);
    for (size_t i = 0; i < hartigan->options.k; i++) {
        const float *earlier = hartigan->earlier + i * (size_t)dim;
        hartigan->clusters[i].drift =
            (float)(share * sqrt(kernels.measure->squared_l2(mean_of(hartigan, i), earlier, dim)));
    }
    memcpy(hartigan->earlier, hartigan->means, means_size(hartigan));
}

/* Whether another round is worthwhile. */
static bool run_round(Hartigan *hartigan, Error *error) {
    double saved = 0, inertia = 0;
    find_drift(hartigan);
    for (size_t row = 0; row < hartigan->rows.count; row++) {
        Candidate *own = hartigan->candidates + row * hartigan->choices;
        if (may_move(hartigan, own))
            saved += move_row(hartigan, matrix_row(hartigan->rows, row), own);
        inertia += (double)own->distance * own->distance;
        if (!progress_poll_every(256, row, hartigan->options.progress, error)) return false;
    }
    return saved > LEAST_GAIN * inertia;
}

bool hartigan_improve(Hartigan *hartigan, const float *centroids, uint32_t *labels, Error *error) {
    Cluster *clusters = hartigan->clusters;
    memcpy(hartigan->means, centroids, means_size(hartigan));
    memset(clusters, 0, hartigan->options.k * sizeof *clusters);
    for (size_t row = 0; row < hartigan->rows.count; row++) clusters[labels[row]].size++;
    for (size_t i = 0; i < hartigan->options.k; i++) set_size(&clusters[i], clusters[i].size);
    for (int round = 0; round < MOST_ROUNDS && run_round(hartigan, error); round++) continue;
    for (size_t row = 0; row < hartigan->rows.count; row++)
        labels[row] = hartigan->candidates[row * hartigan->choices].cluster;
    return !failed(error);
}
