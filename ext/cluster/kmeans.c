/* Lloyd's iteration, which revisits only the rows that could have changed cluster (Hamerly, 2010),
 * and updates each cluster's sum by the rows that came and went. */
#include "cluster/kmeans.h"

#include "base/parallel.h"
#include "cluster/hartigan.h"
#include "cluster/seeding.h"
#include "kernel/arithmetic.h"
#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

static const uint32_t NOWHERE = UINT32_MAX;

enum { BATCH_FLOATS = 1 << 23, THREAD_FLOATS = 1 << 18, MOST_REFININGS = 20 };

typedef struct {
    VectorSum sum;
    size_t size;
    bool changed;
    double moved; /* by its centroid, in this iteration */
} Cluster;

typedef struct {
    Matrix rows;
    KMeans options;
    float *centroids, *mean;
    Cluster *clusters;
    uint32_t *labels;
    uint32_t *counted; /* the cluster whose sum holds each row */
    double *slack;     /* how much nearer a row's centroid is than any other, at least */
    uint32_t *queue;   /* the rows that the next step works on */
    size_t queued;
    bool refining; /* in this iteration */
    Hartigan hartigan;
} Lloyd;

static float *centroid_of(const Lloyd *lloyd, size_t cluster) {
    return lloyd->centroids + cluster * (size_t)lloyd->rows.dim;
}

static void relabel_row(void *context, size_t row, const Distances *distances) {
    Lloyd *lloyd = context;
    Nearest nearest = distances_nearest(distances);
    lloyd->labels[row] = nearest.centroid;
    lloyd->slack[row] = nearest.others - nearest.within;
    if (lloyd->refining) hartigan_note(&lloyd->hartigan, row, nearest.centroid, distances);
}

static bool relabel(Lloyd *lloyd, Error *error) {
    lloyd->queued = 0;
    for (uint32_t row = 0; row < lloyd->rows.count; row++) {
        lloyd->queue[lloyd->queued] = row;
        lloyd->queued += lloyd->slack[row] <= 0;
    }
    Matrix points = {lloyd->centroids, lloyd->options.k, lloyd->rows.dim};
    Sweep sweep = {.rows = lloyd->rows,
                   .chosen = lloyd->queue,
                   .chosen_count = lloyd->queued,
                   .visit = relabel_row,
                   .context = lloyd,
                   .threads = lloyd->options.threads,
                   .progress = lloyd->options.progress};
    return sweep_points(points, sweep, error);
}

/* Queues the rows whose label is new. */
static void queue_moves(Lloyd *lloyd) {
    lloyd->queued = 0;
    for (uint32_t row = 0; row < lloyd->rows.count; row++)
        if (lloyd->labels[row] != lloyd->counted[row]) lloyd->queue[lloyd->queued++] = row;
}

typedef struct {
    Lloyd *lloyd;
    size_t begin, end, shares; /* a stretch of the queue, and the workers that share the clusters */
} Moves;

static void add_row(Lloyd *lloyd, uint32_t label, size_t row, int sign) {
    Cluster *cluster = &lloyd->clusters[label];
    Error unused; /* the sum has its memory already */
    vector_sum_add(&cluster->sum, matrix_row(lloyd->rows, row), lloyd->rows.dim, sign, &unused);
    cluster->size += (size_t)sign;
    cluster->changed = true;
}

/* Each sum has one worker, which takes its rows in order: hence the same bits on any threads. */
static void apply_share(void *context, size_t share, size_t end, int worker) {
    (void)end, (void)worker;
    const Moves *moves = context;
    Lloyd *lloyd = moves->lloyd;
    for (size_t i = moves->begin; i < moves->end; i++) {
        uint32_t row = lloyd->queue[i], from = lloyd->counted[row], to = lloyd->labels[row];
        if (from != NOWHERE && from % moves->shares == share) add_row(lloyd, from, row, -1);
        if (to % moves->shares == share) add_row(lloyd, to, row, 1);
    }
}

static bool apply_moves(Lloyd *lloyd, Error *error) {
    size_t dim = (size_t)lloyd->rows.dim, batch = BATCH_FLOATS / (dim + 16);
    Moves moves = {.lloyd = lloyd};
    for (; moves.begin < lloyd->queued; moves.begin = moves.end) {
        moves.end = MIN(moves.begin + batch, lloyd->queued);
        moves.shares = MIN(divide_up((moves.end - moves.begin) * dim, THREAD_FLOATS),
                           (size_t)MAX(lloyd->options.threads, 1));
        Work work = {moves.shares, 1, (int)moves.shares, apply_share, &moves, NULL};
        if (!parallel_run(work, error) || !progress_poll(lloyd->options.progress, error))
            return false;
    }
    memcpy(lloyd->counted, lloyd->labels, lloyd->rows.count * sizeof *lloyd->labels);
    return true;
}

static void move_centroid(Lloyd *lloyd, size_t label, const float *to) {
    float *centroid = centroid_of(lloyd, label);
    lloyd->clusters[label].moved +=
        sqrt(kernels.measure->squared_l2(centroid, to, lloyd->rows.dim));
    memcpy(centroid, to, (size_t)lloyd->rows.dim * sizeof *to);
}

static bool move_to_means(Lloyd *lloyd, Error *error) {
    for (size_t label = 0; label < lloyd->options.k; label++) {
        Cluster *cluster = &lloyd->clusters[label];
        cluster->moved = 0;
        if (!cluster->changed || cluster->size == 0) continue;
        if (!vector_sum_read(&cluster->sum, (double)cluster->size, lloyd->mean, error))
            return false;
        move_centroid(lloyd, label, lloyd->mean);
        cluster->changed = false;
    }
    return true;
}

/* Sets each row's slack to minus its squared distance from its centroid. */
static bool measure_misfits(Lloyd *lloyd, Error *error) {
    for (size_t row = 0; row < lloyd->rows.count; row++) {
        const float *centroid = centroid_of(lloyd, lloyd->labels[row]);
        lloyd->slack[row] =
            -kernels.measure->squared_l2(matrix_row(lloyd->rows, row), centroid, lloyd->rows.dim);
        if (!progress_poll_every(256, row, lloyd->options.progress, error)) return false;
    }
    return true;
}

/* Moves each empty cluster's centroid onto the row that is farthest from its own. */
static bool restart_empty(Lloyd *lloyd, Error *error) {
    bool measured = false;
    for (size_t label = 0; label < lloyd->options.k; label++) {
        if (lloyd->clusters[label].size > 0) continue;
        if (!measured && !measure_misfits(lloyd, error)) return false;
        measured = true;
        size_t worst = 0;
        for (size_t row = 1; row < lloyd->rows.count; row++)
            if (lloyd->slack[row] < lloyd->slack[worst]) worst = row;
        double misfit = lloyd->slack[worst];
        if (misfit == 0) break;
        move_centroid(lloyd, label, matrix_row(lloyd->rows, worst));
        for (size_t row = worst; row < lloyd->rows.count; row++) /* its duplicates are served too */
            if (lloyd->slack[row] == misfit) lloyd->slack[row] = 0;
        if (!progress_poll(lloyd->options.progress, error)) return false;
    }
    return true;
}

/* A row's centroid may have backed away by its own move, and a rival come closer by the largest. */
static void spend_slack(Lloyd *lloyd) {
    double largest = 0;
    for (size_t label = 0; label < lloyd->options.k; label++)
        largest = MAX(largest, lloyd->clusters[label].moved);
    for (size_t row = 0; row < lloyd->rows.count; row++)
        lloyd->slack[row] -= largest + lloyd->clusters[lloyd->labels[row]].moved;
}

/* The rows that move dwindle about geometrically. */
static void show_progress(const Lloyd *lloyd) {
    Progress *progress = lloyd->options.progress;
    if (!progress || !lloyd->options.shows_progress) return;
    double rows = (double)lloyd->rows.count + 1, goal = (double)lloyd->options.tolerance + 1;
    double way = log(rows / (double)lloyd->queued) / log(rows / goal);
    progress->fraction = MAX(progress->fraction, way * way);
}

static bool follow_moves(Lloyd *lloyd, Error *error) {
    if (!apply_moves(lloyd, error) || !move_to_means(lloyd, error) || !restart_empty(lloyd, error))
        return false;
    spend_slack(lloyd);
    return true;
}

static bool refine(Lloyd *lloyd, Error *error) {
    if (!hartigan_improve(&lloyd->hartigan, lloyd->centroids, lloyd->labels, error)) return false;
    queue_moves(lloyd);
    for (size_t i = 0; i < lloyd->queued; i++) lloyd->slack[lloyd->queue[i]] = 0;
    return follow_moves(lloyd, error);
}

/* The seeds that are nearest to a row say little about which means will be. Lloyd's iteration has
 * the last word, as rounding could set the two methods against each other for ever. */
static bool plan_refining(Lloyd *lloyd, int iteration, Error *error) {
    lloyd->refining = lloyd->options.refines && iteration >= 1 && iteration <= MOST_REFININGS;
    if (!lloyd->refining || iteration > 1) return true;
    memset(lloyd->slack, 0, lloyd->rows.count * sizeof *lloyd->slack); /* every row must be noted */
    return hartigan_init(&lloyd->hartigan, lloyd->rows, lloyd->options, lloyd->centroids, error);
}

static bool iterate(Lloyd *lloyd, Error *error) {
    for (size_t row = 0; row < lloyd->rows.count; row++) lloyd->counted[row] = NOWHERE;
    for (size_t label = 0; label < lloyd->options.k; label++)
        if (!vector_sum_add(&lloyd->clusters[label].sum, lloyd->mean, lloyd->rows.dim, 0, error))
            return false;
    for (int iteration = 0; plan_refining(lloyd, iteration, error) && relabel(lloyd, error);
         iteration++) {
        queue_moves(lloyd);
        if (lloyd->queued <= lloyd->options.tolerance || iteration >= lloyd->options.iterations)
            return true;
        show_progress(lloyd);
        if (!follow_moves(lloyd, error) || (lloyd->refining && !refine(lloyd, error))) break;
    }
    return false;
}

bool kmeans(Matrix rows, KMeans options, float *centroids, uint32_t *labels, Error *error) {
    Lloyd lloyd = {.rows = rows, .options = options, .centroids = centroids};
    lloyd.labels = labels;
    lloyd.mean = allocate((size_t)rows.dim, sizeof *lloyd.mean, error);
    lloyd.clusters = allocate(options.k, sizeof *lloyd.clusters, error);
    lloyd.counted = allocate(rows.count, sizeof *lloyd.counted, error);
    lloyd.slack = allocate(rows.count, sizeof *lloyd.slack, error);
    lloyd.queue = allocate(rows.count, sizeof *lloyd.queue, error);
    bool done = lloyd.mean && lloyd.clusters && lloyd.counted && lloyd.slack && lloyd.queue &&
                seed_centroids(rows, options, centroids, error) && iterate(&lloyd, error);
    for (size_t label = 0; lloyd.clusters && label < options.k; label++)
        vector_sum_free(&lloyd.clusters[label].sum);
    hartigan_free(&lloyd.hartigan);
    deallocate(lloyd.mean);
    deallocate(lloyd.clusters);
    deallocate(lloyd.counted);
    deallocate(lloyd.slack);
    deallocate(lloyd.queue);
    return done;
}
