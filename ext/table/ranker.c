#include "table/ranker.h"

#include "table/state.h"
#include "table/vectors.h"

#include <math.h>

void ranker_reset(Ranker *ranker, double horizon) {
    heap_clear(&ranker->pending);
    heap_clear(&ranker->ready);
    ranker->ready.by_measure = ranker->query->by_similarity;
    ranker->until = end_of_distance(horizon);
    ranker->token = 0;
}

static bool within(Bounds bounds, double value) {
    return value >= bounds.lower && value <= bounds.upper;
}

/* False if the vector has no distance: it is all zeros under cosine, unless it is damaged. */
static bool measure_row(const Ranker *ranker, int64_t rowid, const float *vector, Hit *hit,
                        Error *error) {
    Metric metric = ranker->table->declaration.metric;
    double measure = metric_measure(metric, vector, BUFFER_ITEMS(float, &ranker->query->vector),
                                    ranker->table->declaration.dim);
    *hit = (Hit){metric_distance(metric, measure), measure, rowid};
    if (!isfinite(measure)) vectors_check(ranker->table, rowid, vector, error);
    return isfinite(measure);
}

static bool is_due(const Ranker *ranker, const Hit *hit) {
    const Query *query = ranker->query;
    return heap_precedes(&ranker->ready, &ranker->after, hit) &&
           !heap_precedes(&ranker->ready, &ranker->until, hit) &&
           within(query->distance, hit->distance) &&
           within(query->similarity,
                  metric_similarity(ranker->table->declaration.metric, hit->measure));
}

/* Whether the row belongs in the results. */
static bool score(const Ranker *ranker, int64_t rowid, const float *vector, Hit *hit,
                  Error *error) {
    return measure_row(ranker, rowid, vector, hit, error) && is_due(ranker, hit) &&
           !rowids_have(&ranker->query->excluded, rowid);
}

/* Keeps the `want` least rowids that are due in a heap, complemented so that the greatest is on
 * top. True if it may have left any out. */
static bool keep_first_copies(const Ranker *ranker, const Goal *goal, const Copies *copies, Hit hit,
                              Heap *kept, Error *error) {
    for (size_t i = 0; i < copies->count; i++) {
        hit.rowid = copies->rowids[i];
        bool full = heap_count(kept) == goal->want;
        if (full && hit.rowid > ~heap_hits(kept)->rowid) return true;
        if (!is_due(ranker, &hit) || (goal->only && !rowset_has(goal->only, hit.rowid))) continue;
        if (full)
            heap_replace_top(kept, (Hit){.rowid = ~hit.rowid});
        else
            heap_push(kept, (Hit){.rowid = ~hit.rowid}, error);
    }
    return heap_count(kept) == goal->want;
}

static void add_copies_of_one(Ranker *ranker, const Goal *goal, const FoundCopies *found,
                              size_t count, Error *error) {
    Hit hit;
    const float *vector = vectors_read(ranker->table, found->copies->rowids[0], error);
    if (!vector) fail_damaged(error, "a code but no vector for rowid", found->copies->rowids[0]);
    if (!vector || !measure_row(ranker, found->copies->rowids[0], vector, &hit, error)) return;
    Hit last = {hit.distance, hit.measure, INT64_MAX};
    if (!heap_precedes(&ranker->ready, &ranker->after, &last)) return;

    Heap kept = {0};
    bool cut = false;
    for (size_t i = 0; i < count; i++)
        cut |= keep_first_copies(ranker, goal, found[i].copies, hit, &kept, error);
    for (size_t i = 0; i < heap_count(&kept); i++) {
        hit.rowid = ~heap_hits(&kept)[i].rowid;
        buffer_append(&ranker->pending.hits, &hit, sizeof hit, error);
        if (cut && i == 0) ranker->until = hit;
    }
    buffer_free(&kept.hits);
}

bool ranker_add_copies(Ranker *ranker, const Scan *scan, Error *error) {
    const FoundCopies *found = BUFFER_ITEMS(FoundCopies, &scan->copies);
    size_t count = BUFFER_COUNT(FoundCopies, &scan->copies);
    for (size_t first = 0, end = 0; first < count && !failed(error); first = end) {
        while (end < count && found[end].fingerprint == found[first].fingerprint) end++;
        add_copies_of_one(ranker, &scan->goal, found + first, end - first, error);
    }
    return !failed(error);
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
    *hit = ranker->after = heap_pop(&ranker->ready);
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
