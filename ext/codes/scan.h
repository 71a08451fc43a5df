/* One pass over the codes, which finds every row that could be among the nearest.
 *
 * Each code gives a lower and an upper bound on its row's distance. The threshold is the `want`th
 * least upper bound so far, and a row whose lower bound is beyond it is pruned. The rows that pass
 * the coarse plane are refined, which is to say bounded again from both planes. What remains holds
 * every row from the floor up to the threshold.
 *
 * Chunks of bits need no bounds, and are handed to a HammingScan. */
#pragma once

#include "codes/chunk.h"
#include "codes/hamming.h"
#include "codes/heap.h"
#include "codes/rowset.h"
#include "codes/space.h"

enum { MOST_KEPT = 2048 }; /* rows, by scan_shed */

typedef struct {
    Metric metric;
    int dim;
    const float *query;    /* from to_code_space */
    double floor, ceiling; /* the least and the greatest distance that are sought */
    int64_t floor_rowid; /* rows at the floor are sought after this one; others may be found too */
    size_t want;
    const RowSet *only; /* NULL for every row */
    bool approximate;   /* use bounds that are very likely, in place of certain ones */
} ScanRequest;

/* The Copies of one chunk, and the bounds on their distance. */
typedef struct {
    const Copies *copies;
    uint64_t fingerprint;
    Bounds distance;
} FoundCopies;

/* A row whose lower bound was within the threshold when the scan met it. */
typedef struct {
    Bounds distance;
    const Chunk *unrefined; /* its chunk, if the fine plane could still tighten the bounds */
    int64_t row;            /* its place in that chunk; or else its rowid */
} Found;

typedef struct {
    _Alignas(CACHE_LINE) ScanRequest request;
    QuantisedQuery quantised;
    uint64_t quantised_for;           /* the hash of the centroid that it is relative to, or 0 */
    double threshold, code_threshold; /* the threshold in the metric, and in code space */
    Heap uppers; /* the `want` least upper bounds, negated so that the greatest is on top */
    ARRAY(Found) found;
    ARRAY(FoundCopies) copies;
    FoundCopies last_copies;
    size_t refined;               /* how many rows were left when all were last refined */
    size_t waiting_from, waiting; /* the rows that scan_rows added last */
    size_t futile;                /* recent refinements that pruned nothing */
    size_t skipped;               /* refinements that were not made because of those */
    bool abandoned;               /* by scan_shed */
    HammingScan hamming;          /* does all the work under that metric */
    Error error;
} Scan;

/* Whether its candidates come with their true distances, and end at hamming.until. */
static inline bool scan_measures_exactly(const Scan *scan) {
    return scan->request.metric == METRIC_HAMMING;
}

bool scan_init(Scan *scan, ScanRequest request, Error *error);
void scan_free(Scan *scan);

/* A chunk that has its fine plane must last until scan_finish.
 * `next`, if not NULL, is the chunk that will follow, which can be fetched meanwhile. */
void scan_chunk(Scan *scan, const Chunk *chunk, const Chunk *next);

/* Adds rows that passed some other test, such as signs_prune. `rows` holds their positions, counted
 * from `first`. */
void scan_rows(Scan *scan, const Chunk *chunk, size_t first, const uint8_t *rows, int count);

/* Scans many chunks, on threads if they are enough to repay them. */
void scan_chunks(Scan *scan, const Chunk *const *chunks, size_t count);

/* Refines the rows that are still within the threshold, and prunes those that then fall beyond it.
 */
void scan_refine(Scan *scan);

/* Keeps the memory of a scan small, for callers that hold many. If its bounds leave too many rows,
 * it is abandoned, and can only be freed. */
void scan_shed(Scan *scan);

/* Lists the candidates, in no order, with lower bounds as their distances. The scan's `copies`
 * are candidates too, and are left in order of fingerprint. */
bool scan_finish(Scan *scan, Hits *candidates, Error *error);
