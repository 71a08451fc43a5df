#include "project/cluster.h"

#include "base/memory.h"
#include "cluster/kmeans.h"
#include "project/neighbours.h"
#include "project/repeats.h"

enum {
    ITERATIONS = 300,
    MANY_COPIES = 5, /* so many equal rows are dense enough to be a cluster */
};

/* The last few rows take many iterations to settle, and hardly change the fit. */
static const double UNSETTLED_SHARE = 5e-3;

typedef struct {
    uint32_t label, size, first_row;
} Group;

static int larger_first(const void *left, const void *right) {
    const Group *a = left, *b = right;
    if (a->size != b->size) return a->size > b->size ? -1 : 1;
    return (a->first_row > b->first_row) - (a->first_row < b->first_row);
}

static bool number_by_size(uint32_t *labels, size_t count, size_t k, Error *error) {
    Group *groups = allocate(k, sizeof *groups, error);
    uint32_t *ranks = allocate(k, sizeof *ranks, error);
    if (groups && ranks) {
        for (uint32_t row = (uint32_t)count; row--;)
            if (labels[row] != NO_CLUSTER)
                groups[labels[row]] = (Group){labels[row], groups[labels[row]].size + 1, row};
        qsort(groups, k, sizeof *groups, larger_first);
        for (uint32_t i = 0; i < k && groups[i].size; i++) ranks[groups[i].label] = i;
        for (size_t row = 0; row < count; row++)
            if (labels[row] != NO_CLUSTER) labels[row] = ranks[labels[row]];
    }
    deallocate(groups);
    deallocate(ranks);
    return !failed(error);
}

bool cluster_rows(Matrix rows, size_t k, Projection options, uint32_t *labels, Error *error) {
    KMeans job = {.k = MIN(k, rows.count),
                  .iterations = ITERATIONS,
                  .refines = true,
                  .seed = options.seed,
                  .threads = options.threads,
                  .progress = options.progress,
                  .shows_progress = true,
                  .tolerance = (size_t)(UNSETTLED_SHARE * (double)rows.count)};
    float *centroids = allocate(job.k, (size_t)rows.dim * sizeof *centroids, error);
    bool done = centroids && kmeans(rows, job, centroids, labels, error) &&
                number_by_size(labels, rows.count, job.k, error);
    deallocate(centroids);
    return done;
}

static bool label_distinct(Matrix rows, Projection options, uint32_t *labels, Error *error) {
    Neighbourhoods near = {rows, density_neighbours(rows.count), NULL};
    if (near.k && !(near.lists = find_neighbours(rows, near.k, options, error))) return false;
    bool done = cluster_by_density(near, labels, options.progress, error);
    deallocate(near.lists);
    return done;
}

/* A vector that fits no cluster is one by itself if many rows repeat it, or if all do. Every other
 * cluster is named after one of its own rows, so the vector's number is free. */
static bool label_repeats(const uint32_t *places, size_t count, size_t distinct, uint32_t *labels,
                          Error *error) {
    uint32_t *copies = allocate(distinct, sizeof *copies, error);
    if (!copies) return false;
    for (size_t row = 0; row < count; row++) copies[places[row]]++;
    for (uint32_t i = 0; i < distinct; i++)
        if (labels[i] == NO_CLUSTER && copies[i] >= MIN(count, MANY_COPIES)) labels[i] = i;
    deallocate(copies);
    restore_repeats(labels, sizeof *labels, places, count);
    return true;
}

bool discover_clusters(float *values, size_t count, int dim, Projection options, uint32_t *labels,
                       Error *error) {
    Matrix rows = {values, count, dim};
    uint32_t *places = allocate(count, sizeof *places, error);
    bool done = places && merge_repeats(values, &rows, places, options.progress, error) &&
                label_distinct(rows, options, labels, error) &&
                label_repeats(places, count, rows.count, labels, error) &&
                number_by_size(labels, count, rows.count, error);
    if (done) restore_repeats(values, (size_t)dim * sizeof *values, places, count);
    deallocate(places);
    return done;
}
