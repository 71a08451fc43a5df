#include "project/cluster.h"

#include "base/memory.h"
#include "cluster/kmeans.h"

enum { ITERATIONS = 300 };

/* The last few rows take many iterations to settle, and hardly change the fit. */
static const double UNSETTLED_SHARE = 5e-4;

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
        for (size_t row = count; row--;)
            groups[labels[row]] = (Group){labels[row], groups[labels[row]].size + 1, (uint32_t)row};
        qsort(groups, k, sizeof *groups, larger_first);
        for (uint32_t i = 0; i < k && groups[i].size; i++) ranks[groups[i].label] = i;
        for (size_t row = 0; row < count; row++) labels[row] = ranks[labels[row]];
    }
    deallocate(groups);
    deallocate(ranks);
    return !failed(error);
}

bool cluster_rows(Matrix rows, size_t k, Projection options, uint32_t *labels, Error *error) {
    KMeans job = {.k = MIN(k, rows.count),
                  .iterations = ITERATIONS,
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
