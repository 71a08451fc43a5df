#include "table/ranker.h"

#include "table/state.h"
#include "table/vectors.h"

#include <math.h>

void ranker_reset(Ranker *ranker, double floor, double horizon) {
    heap_clear(&ranker->pending);
    heap_clear(&ranker->ready);
    ranker->ready.by_measure = ranker->query->by_similarity;
    ranker->floor = floor;
    ranker->horizon = horizon;
    ranker->token = 0;
}

static bool within(Bounds bounds, double value) {
    return value >= bounds.lower && value <= bounds.upper;
}

/* Whether the row belongs in the results. */
static bool score(const Ranker *ranker, int64_t rowid, const float *vector, Hit *hit,
                  Error *error) {
    const Query *query = ranker->query;
    Metric metric = ranker->table->declaration.metric;
    double measure = metric_measure(metric, vector, BUFFER_ITEMS(float, &query->vector),
                                    ranker->table->declaration.dim);
    if (!isfinite(measure)) { /* all zeros under cosine, unless it is damaged */
        vectors_check(ranker->table, rowid, vector, error);
        return false;
    }
    *hit = (Hit){metric_distance(metric, measure), measure, rowid};
    return hit->distance > ranker->floor && hit->distance <= ranker->horizon &&
           within(query->distance, hit->distance) &&
           within(query->similarity, metric_similarity(metric, measure)) &&
           !rowids_have(&query->excluded, rowid);
}

/* This connection may have deleted the row since the scan. */
static bool excuse_missing(const Ranker *ranker, int64_t rowid, Error *error) {
    State state;
    if (!ranker->token || !state_read(ranker->table, &state, error)) return !failed(error);
    return state.token != ranker->token ||
           fail_damaged(error, "a code but no vector for rowid", rowid);
}

static bool score_best_candidate(Ranker *ranker, Error *error) {
    int64_t rowid = heap_pop(&ranker->pending).rowid;
    const float *vector = vectors_read(ranker->table, rowid, error);
    Hit hit;
    if (!vector) return excuse_missing(ranker, rowid, error);
    if (score(ranker, rowid, vector, &hit, error)) heap_push(&ranker->ready, hit, error);
    return !failed(error);
}

static double best_distance(const Heap *heap) {
    return heap_count(heap) ? heap_hits(heap)->distance : INFINITY;
}

bool ranker_next(Ranker *ranker, size_t patience, Hit *hit, Error *error) {
    /* A candidate that could tie is scored too, as the rowid decides between equals. */
    while (heap_count(&ranker->pending) &&
           !(best_distance(&ranker->ready) < best_distance(&ranker->pending)))
        if (patience-- == 0 || !score_best_candidate(ranker, error)) return false;
    if (!heap_count(&ranker->ready)) return false;
    *hit = heap_pop(&ranker->ready);
    return true;
}

size_t ranker_backlog(const Ranker *ranker) {
    double best = best_distance(&ranker->ready);
    size_t count = 0;
    for (size_t i = 0; i < heap_count(&ranker->pending); i++)
        count += heap_hits(&ranker->pending)[i].distance <= best;
    return count;
}

typedef struct {
    Ranker *ranker;
    const RowSet *only;
} Pass;

static bool score_row(void *context, int64_t rowid, const float *vector, Error *error) {
    const Pass *pass = context;
    Hit hit;
    if ((!pass->only || rowset_has(pass->only, rowid)) &&
        score(pass->ranker, rowid, vector, &hit, error))
        buffer_append(&pass->ranker->ready.hits, &hit, sizeof hit, error);
    return !failed(error);
}

bool ranker_score_all(Ranker *ranker, const RowSet *only, bool many_wanted, Error *error) {
    if (!vectors_each(ranker->table, score_row, &(Pass){ranker, only}, error)) return false;
    if (many_wanted) return heap_sort(&ranker->ready, error);
    heap_restore(&ranker->ready);
    return true;
}

void ranker_free(Ranker *ranker) {
    buffer_free(&ranker->pending.hits);
    buffer_free(&ranker->ready.hits);
}
