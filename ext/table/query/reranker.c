#include "table/query/reranker.h"

#include "cluster/distinct.h"

#include <math.h>

void reranker_reset(Reranker *reranker, double threshold) {
    heap_clear(&reranker->pending);
    heap_clear(&reranker->ready);
    reranker->ready.by_measure = reranker->query->by_similarity;
    reranker->until = end_of_distance(threshold);
    reranker->measured = false;
    reranker->stamp = 0;
}

static bool within(Bounds bounds, double value) {
    return value >= bounds.lower && value <= bounds.upper;
}

/* False if the vector has no distance: it is all zeros under cosine, or it is not finite, which
 * is damage unless other programs write it. */
static bool measure_row(const Reranker *reranker, int64_t rowid, const float *vector, Hit *hit,
                        Error *error) {
    Metric metric = reranker->index->metric;
    double measure =
        metric_measure(metric, vector, reranker->query->vector.items, index_dim(reranker->index));
    *hit = (Hit){metric_distance(metric, measure), measure, rowid};
    if (!isfinite(measure) && !source_can_lag(reranker->index->vectors))
        source_check(reranker->index->vectors, rowid, vector, error);
    return isfinite(measure);
}

static bool is_due(const Reranker *reranker, const Hit *hit) {
    const Query *query = reranker->query;
    return heap_precedes(&reranker->ready, &reranker->after, hit) &&
           !heap_precedes(&reranker->ready, &reranker->until, hit) &&
           within(query->distance, hit->distance) &&
           within(query->similarity, metric_similarity(reranker->index->metric, hit->measure));
}

static bool belongs(const Reranker *reranker, const Hit *hit) {
    return is_due(reranker, hit) && !rowids_have(&reranker->query->excluded, hit->rowid);
}

/* Whether the row belongs in the results. */
static bool score(const Reranker *reranker, int64_t rowid, const float *vector, Hit *hit,
                  Error *error) {
    return measure_row(reranker, rowid, vector, hit, error) && belongs(reranker, hit);
}

/* Keeps the `want` least rowids that pass is_due in a heap, complemented so that the greatest is on
 * top. True if it may have left any out. */
static bool keep_first_copies(const Reranker *reranker, const ScanRequest *request,
                              const Copies *copies, Hit hit, Heap *kept, Error *error) {
    for (size_t i = 0; i < copies->count; i++) {
        hit.rowid = copies->rowids[i];
        bool full = heap_count(kept) == request->want;
        if (full && hit.rowid > ~heap_hits(kept)->rowid) return true;
        if (!is_due(reranker, &hit) || (request->only && !rowset_has(request->only, hit.rowid)))
            continue;
        if (full)
            heap_replace_top(kept, (Hit){.rowid = ~hit.rowid});
        else
            heap_push(kept, (Hit){.rowid = ~hit.rowid}, error);
    }
    return heap_count(kept) == request->want;
}

/* Measures the vector that the copies share, from the first row that still has it. If the index can
 * lag behind its source, some or all may have changed. False if none has it, or on failure. */
static bool measure_copies(const Reranker *reranker, const FoundCopies *found, size_t count,
                           Hit *hit, Error *error) {
    VectorSource *source = reranker->index->vectors;
    for (const FoundCopies *end = found + count; found < end; found++) {
        for (size_t i = 0; i < found->copies->count && !failed(error); i++) {
            int64_t rowid = found->copies->rowids[i];
            const float *vector = source_read(source, rowid, error);
            if (vector && vector_fingerprint(vector, source->dim) == found->fingerprint)
                return measure_row(reranker, rowid, vector, hit, error);
            if (!source_can_lag(source))
                fail_damaged(error, "the code does not match the vector of rowid", rowid);
        }
    }
    return false;
}

static void add_copies_of_one(Reranker *reranker, const ScanRequest *request,
                              const FoundCopies *found, size_t count, Error *error) {
    Hit hit;
    if (!measure_copies(reranker, found, count, &hit, error)) return;
    Hit last = {hit.distance, hit.measure, INT64_MAX};
    if (!heap_precedes(&reranker->ready, &reranker->after, &last)) return;

    Heap kept = {0};
    bool cut = false;
    for (size_t i = 0; i < count; i++)
        cut |= keep_first_copies(reranker, request, found[i].copies, hit, &kept, error);
    for (size_t i = 0; i < heap_count(&kept); i++) {
        hit.rowid = ~heap_hits(&kept)[i].rowid;
        array_push(&reranker->pending.hits, hit, error);
        if (cut && i == 0) reranker->until = hit;
    }
    array_free(&kept.hits);
}

bool reranker_take_scan(Reranker *reranker, const Scan *scan, Error *error) {
    if (scan_measures_exactly(scan)) {
        reranker->until = scan->hamming.until;
        /* In an index that can lag, a row's bits may be those of a vector that it had once. */
        reranker->measured = !source_can_lag(reranker->index->vectors);
    }
    const FoundCopies *found = scan->copies.items;
    size_t count = scan->copies.count;
    for (size_t first = 0, end = 0; first < count && !failed(error); first = end) {
        while (end < count && found[end].fingerprint == found[first].fingerprint) end++;
        add_copies_of_one(reranker, &scan->request, found + first, end - first, error);
    }
    return !failed(error);
}

/* Handles a candidate that has no vector. That is damage if the snapshot's stamp is still current;
 * otherwise the row may just have been deleted since the scan. */
static bool excuse_missing(const Reranker *reranker, int64_t rowid, Error *error) {
    State state;
    if (!reranker->stamp || !state_read(reranker->index->state, &state, error))
        return !failed(error);
    return state.stamp != reranker->stamp ||
           fail_damaged(error, "a code but no vector for rowid", rowid);
}

static bool score_best_candidate(Reranker *reranker, Error *error) {
    int64_t rowid = heap_pop(&reranker->pending).rowid;
    const float *vector = source_read(reranker->index->vectors, rowid, error);
    Hit hit;
    if (!vector) return excuse_missing(reranker, rowid, error);
    if (score(reranker, rowid, vector, &hit, error)) heap_push(&reranker->ready, hit, error);
    return !failed(error);
}

static double best_distance(const Heap *heap) {
    return heap_count(heap) ? heap_hits(heap)->distance : INFINITY;
}

static bool next_measured(Reranker *reranker, Hit *hit) {
    while (heap_count(&reranker->pending)) {
        *hit = heap_pop(&reranker->pending);
        if (!belongs(reranker, hit)) continue;
        reranker->after = *hit;
        return true;
    }
    return false;
}

bool reranker_next(Reranker *reranker, size_t patience, Hit *hit, Error *error) {
    if (reranker->measured) return next_measured(reranker, hit);
    /* A candidate that could tie is reranked too, as the rowid decides between equals. */
    while (heap_count(&reranker->pending) &&
           !(best_distance(&reranker->ready) < best_distance(&reranker->pending)))
        if (patience-- == 0 || !score_best_candidate(reranker, error)) return false;
    if (!heap_count(&reranker->ready)) return false;
    *hit = reranker->after = heap_pop(&reranker->ready);
    /* A row that changed after it was indexed has two codes (see pending.h), and so may have been a
     * candidate twice. */
    while (heap_count(&reranker->ready) && heap_hits(&reranker->ready)->rowid == hit->rowid)
        heap_pop(&reranker->ready);
    return true;
}

size_t reranker_backlog(const Reranker *reranker) {
    double best = best_distance(&reranker->ready);
    size_t count = 0;
    for (size_t i = 0; i < heap_count(&reranker->pending); i++)
        count += heap_hits(&reranker->pending)[i].distance <= best;
    return count;
}

typedef struct {
    Reranker *reranker;
    const RowSet *only;
} Pass;

static bool score_row(void *context, int64_t rowid, const float *vector, Error *error) {
    const Pass *pass = context;
    Hit hit;
    if ((!pass->only || rowset_has(pass->only, rowid)) &&
        score(pass->reranker, rowid, vector, &hit, error))
        array_push(&pass->reranker->ready.hits, hit, error);
    return !failed(error);
}

bool reranker_score_all(Reranker *reranker, const RowSet *only, bool many_wanted, Error *error) {
    if (!source_each(reranker->index->vectors, score_row, &(Pass){reranker, only}, error))
        return false;
    if (many_wanted) return heap_sort(&reranker->ready, error);
    heap_restore(&reranker->ready);
    return true;
}

void reranker_free(Reranker *reranker) {
    array_free(&reranker->pending.hits);
    array_free(&reranker->ready.hits);
}
