#include "codes/scan.h"

#include "base/parallel.h"
#include "kernel/kernel.h"

#include <math.h>

enum {
    BYTES_PER_THREAD = 4 << 20, /* scanning these takes about as long as waking a core */
    BYTES_PER_GRAIN = 512 << 10,
    ROWS_AHEAD = 6,
    FUTILE_REFINEMENTS = 512,
    RETRY_EVERY = 32,
    MOST_UNREFINED = 128,
    SPARSE = 8, /* if a filter passes under one row in this many, they are visited one by one */
};

/* A coding error points in no particular direction, so its share along the line to the query is
 * about 1/sqrt(dim) of its length. An approximate scan allows for this many times that. */
static const double DEVIATIONS = 3.5;

static void narrow_threshold(Scan *scan, double threshold) {
    if (threshold > scan->threshold) return;
    scan->threshold = threshold;
    scan->code_threshold = to_code_distance(scan->request.metric, threshold);
    /* An error that is large beside the distance itself is not at a random angle to it. */
    if (scan->request.approximate)
        scan->quantised.share_per_radius = 1 / MAX(scan->code_threshold, 1e-100);
}

bool scan_init(Scan *scan, ScanRequest request, Error *error) {
    *scan = (Scan){.request = request, .threshold = INFINITY};
    if (scan_measures_exactly(scan)) {
        scan->hamming = (HammingScan){.after = {request.floor, .rowid = request.floor_rowid},
                                      .until = {request.ceiling, .rowid = INT64_MAX},
                                      .want = request.want,
                                      .only = request.only};
        return hamming_begin(&scan->hamming, request.query, request.dim, error);
    }
    if (!quantised_query_init(&scan->quantised, request.metric, request.dim, error)) return false;
    if (request.approximate) scan->quantised.error_share = (float)(DEVIATIONS / sqrt(request.dim));
    narrow_threshold(scan, request.ceiling);
    return true;
}

void scan_free(Scan *scan) {
    quantised_query_free(&scan->quantised);
    array_free(&scan->uppers.hits);
    array_free(&scan->found);
    array_free(&scan->copies);
    hamming_free(&scan->hamming);
}

static void note_upper_bound(Scan *scan, double upper) {
    Heap *uppers = &scan->uppers;
    if (upper > scan->threshold || isinf(upper)) return;
    if (heap_count(uppers) < scan->request.want)
        heap_push(uppers, (Hit){.distance = -upper}, &scan->error);
    else
        heap_replace_top(uppers, (Hit){.distance = -upper});
    if (heap_count(uppers) == scan->request.want)
        narrow_threshold(scan, -heap_hits(uppers)->distance);
}

static bool is_sought(const Scan *scan, Bounds distance) {
    return distance.lower <= scan->threshold && distance.upper >= scan->request.floor;
}

static void quantise_for(Scan *scan, const Chunk *chunk) {
    if (scan->quantised_for != chunk->centroid_hash)
        kernels.codes->quantise_query(&scan->quantised, scan->request.query, chunk->centroid);
    scan->quantised_for = chunk->centroid_hash;
}

static void resolve_rowid(Found *found) {
    *found = (Found){found->distance, NULL, chunk_rowid(found->unrefined, (size_t)found->row)};
}

static void refine(Scan *scan, Found *found) {
    const Chunk *chunk = found->unrefined;
    quantise_for(scan, chunk);
    Bounds code = kernels.bounds->refine(&scan->quantised, &chunk->codes, (size_t)found->row);
    if (code.lower <= code.upper) found->distance = from_code_distance(scan->request.metric, code);
    scan->futile = is_sought(scan, found->distance) ? scan->futile + 1 : scan->futile / 2;
    resolve_rowid(found);
}

static void count_towards_threshold(Scan *scan, Bounds distance) {
    if (distance.lower > scan->request.floor) note_upper_bound(scan, distance.upper);
}

/* On some data even the fine bounds prune nothing, and refining only costs time. It is then mostly
 * skipped, but tried now and then in case only a part of the table is like that. */
static bool refining_is_futile(Scan *scan) {
    return scan->futile > FUTILE_REFINEMENTS + 4 * scan->request.want &&
           ++scan->skipped % RETRY_EVERY;
}

/* The final threshold will prune most of the rows that pass now, so refining them can wait. A row
 * is refined at once only if that is likely to lower the threshold. An approximate scan never does
 * so, because its narrower coarse bounds lower the threshold enough. */
static void consider(Scan *scan, const Chunk *chunk, size_t row, Bounds code) {
    if (code.lower > scan->code_threshold) return;
    Found found = {from_code_distance(scan->request.metric, code), chunk, (int64_t)row};
    if (!chunk->codes.fine)
        resolve_rowid(&found);
    else if (!scan->request.approximate && code.lower + code.upper < 2 * scan->code_threshold &&
             !refining_is_futile(scan))
        refine(scan, &found);
    if (!is_sought(scan, found.distance)) return;
    array_push(&scan->found, found, &scan->error);
    count_towards_threshold(scan, found.distance);
}

static void scan_run(Scan *scan, const Chunk *chunk, Run run) {
    uint8_t kept[MAX_RUN];
    Bounds bounds[MAX_RUN];
    quantise_for(scan, chunk);
    Prune *prune = quantised_query_pruner(&scan->quantised);
    int found = prune(&scan->quantised, run, scan->code_threshold, kept, bounds);
    for (int i = 0; i < found; i++) {
        size_t row = run.first + kept[i];
        if (!scan->request.only || rowset_has(scan->request.only, chunk_rowid(chunk, row)))
            consider(scan, chunk, row, bounds[i]);
    }
}

static void scan_members(Scan *scan, const Chunk *chunk, Run run) {
    uint8_t members[MAX_RUN];
    int found = chunk_select(chunk, run.first, run.count, scan->request.only, members);
    if (found * SPARSE < run.count && chunk->codes.fine) {
        for (int i = 0; i < found; i++)
            consider(scan, chunk, run.first + members[i], (Bounds){NAN, NAN});
    } else if (found) {
        scan_run(scan, chunk, run);
    }
}

static void count_copies_towards_threshold(Scan *scan, const FoundCopies *found) {
    const RowSet *only = scan->request.only;
    if (found->distance.lower <= scan->request.floor) return;
    for (size_t i = 0; i < found->copies->count && found->distance.upper < scan->threshold; i++)
        if (!only || rowset_has(only, found->copies->rowids[i]))
            note_upper_bound(scan, found->distance.upper);
}

/* Chunk after chunk may have copies of the same vector, whose bounds are then known already. */
static void scan_copies(Scan *scan, const Chunk *chunk) {
    FoundCopies *found = &scan->last_copies;
    if (chunk->copies.count == 0) return;
    if (!found->copies || found->fingerprint != chunk->copies.fingerprint) {
        quantise_for(scan, chunk);
        Bounds code = kernels.bounds->refine(&scan->quantised, &chunk->codes, chunk->rows);
        found->distance = from_code_distance(scan->request.metric, code);
    }
    *found = (FoundCopies){&chunk->copies, chunk->copies.fingerprint, found->distance};
    if (!is_sought(scan, found->distance)) return;
    array_push(&scan->copies, *found, &scan->error);
    count_copies_towards_threshold(scan, found);
}

void scan_chunk(Scan *scan, const Chunk *chunk, const Chunk *next) {
    if (next && scan->request.only && !next->consecutive)
        prefetch_bytes(next->rowids, next->rows * sizeof *next->rowids);
    if (chunk->bits) {
        hamming_scan_chunk(&scan->hamming, chunk, next, &scan->error);
        return;
    }
    if (next && next->rows && !scan->request.only) {
        for (size_t row = 0; row < FACTORS_AHEAD; row += CACHE_LINE / sizeof(float))
            chunk_prefetch_factors(next, row);
        if (next->centroid_hash != chunk->centroid_hash) chunk_prefetch_centroid(next);
    }
    for (size_t first = 0; first < chunk->rows; first += MAX_RUN)
        (scan->request.only ? scan_members : scan_run)(scan, chunk, chunk_run(chunk, first, next));
    scan_copies(scan, chunk);
}

static void drop_distant(Scan *scan) {
    Found *found = scan->found.items;
    size_t kept = 0;
    for (size_t i = 0; i < scan->found.count; i++) {
        found[kept] = found[i];
        kept += is_sought(scan, found[i].distance);
    }
    scan->found.count = kept;
}

static void prefetch_found(const Found *found, size_t at) {
    const Chunk *chunk = found[at].unrefined, *previous = at ? found[at - 1].unrefined : NULL;
    if (!chunk) return;
    chunk_prefetch_row(chunk, (size_t)found[at].row);
    if (!previous || previous->centroid_hash != chunk->centroid_hash)
        chunk_prefetch_centroid(chunk);
}

/* Refines the rows found at [begin, end), which have not counted towards the threshold yet. */
static void refine_found(Scan *scan, size_t begin, size_t end, size_t prefetched) {
    Found *found = scan->found.items;
    for (size_t i = begin; i < end; i++) {
        for (; prefetched < MIN(i + ROWS_AHEAD, end); prefetched++)
            prefetch_found(found, prefetched);
        if (found[i].unrefined && is_sought(scan, found[i].distance)) {
            if (isfinite(found[i].distance.upper) && refining_is_futile(scan))
                resolve_rowid(&found[i]);
            else
                refine(scan, &found[i]);
        }
        count_towards_threshold(scan, found[i].distance);
    }
}

/* The rows are prefetched now, and refined during the next call, when their codes have arrived. */
void scan_rows(Scan *scan, const Chunk *chunk, size_t first, const uint8_t *rows, int count) {
    size_t waiting = scan->waiting, end = scan->found.count;
    for (int i = 0; i < count; i++) {
        consider(scan, chunk, first + rows[i], (Bounds){NAN, NAN});
        chunk_prefetch_row(chunk, first + rows[i]);
    }
    if (count) chunk_prefetch_centroid(chunk);
    if (waiting) refine_found(scan, scan->waiting_from, scan->waiting_from + waiting, SIZE_MAX);
    scan->waiting_from = end;
    scan->waiting = scan->found.count - end;
}

/* The heap of upper bounds is filled afresh, so that no row counts twice. */
void scan_refine(Scan *scan) {
    drop_distant(scan);
    heap_clear(&scan->uppers);
    scan->waiting = 0;
    refine_found(scan, 0, scan->found.count, 0);
    drop_distant(scan);
}

void scan_shed(Scan *scan) {
    if (scan->found.count <= 2 * (size_t)MOST_KEPT) return;
    scan_refine(scan);
    scan->abandoned = scan->found.count > MOST_KEPT;
    if (scan->abandoned) array_free(&scan->found);
}

typedef struct {
    Scan *first, *others;
    const Chunk *const *chunks;
} ParallelScan;

static void scan_grain(void *context, size_t begin, size_t end, int worker) {
    const ParallelScan *job = context;
    Scan *scan = worker ? &job->others[worker - 1] : job->first;
    for (size_t i = begin; i < end; i++) {
        if (i + 2 < end) prefetch_bytes(job->chunks[i + 2], sizeof(Chunk));
        scan_chunk(scan, job->chunks[i], i + 1 < end ? job->chunks[i + 1] : NULL);
    }
    /* Rows that a filter picked out have no bounds yet. Refining them here, once they are many,
     * shares that work among the threads. */
    if (scan->request.only && scan->found.count > MOST_UNREFINED + 2 * scan->refined) {
        scan_refine(scan);
        scan->refined = scan->found.count;
    }
}

static void merge_scan(Scan *scan, const Scan *other) {
    error_adopt(&scan->error, &other->error);
    hamming_merge(&scan->hamming, &other->hamming, &scan->error);
    array_append(&scan->found, other->found.items, other->found.count, &scan->error);
    array_append(&scan->copies, other->copies.items, other->copies.count, &scan->error);
    for (size_t i = 0; i < heap_count(&other->uppers); i++)
        note_upper_bound(scan, -heap_hits(&other->uppers)[i].distance);
    narrow_threshold(scan, other->threshold);
}

/* About how much memory scanning the chunks will read. */
static size_t bytes_to_scan(const Scan *scan, const Chunk *const *chunks, size_t count) {
    enum { SAMPLES = 8 };
    size_t rows = 0;
    for (size_t i = 0; count && i < SAMPLES; i++)
        rows += chunks[(2 * i + 1) * count / SAMPLES / 2]->rows * count / SAMPLES;
    size_t visited = rows;
    if (scan->request.only) visited = MIN(rows, SPARSE * rowset_most(scan->request.only, rows));
    ChunkShape shape = shape_for_metric(scan->request.metric, scan->request.dim);
    return rows * (shape.bits ? 0 : 2 * sizeof(int64_t)) + chunk_first_part_size(shape, visited);
}

void scan_chunks(Scan *scan, const Chunk *const *chunks, size_t count) {
    size_t bytes = bytes_to_scan(scan, chunks, count) + 1;
    size_t others = MIN((size_t)parallel_threads(), MAX(bytes / BYTES_PER_THREAD, 1)) - 1;
    ParallelScan job = {scan, others ? allocate_aligned(others, sizeof *scan, &scan->error) : NULL,
                        chunks};
    for (size_t i = 0; job.others && i < others; i++)
        scan_init(&job.others[i], scan->request, &scan->error);
    if (!failed(&scan->error))
        parallel_run((Work){count, divide_up(count * BYTES_PER_GRAIN, bytes), (int)others + 1,
                            scan_grain, &job, NULL},
                     &scan->error);
    for (size_t i = 0; job.others && i < others; i++) {
        merge_scan(scan, &job.others[i]);
        scan_free(&job.others[i]);
    }
    free_aligned(job.others);
}

static int compare_fingerprints(const void *a, const void *b) {
    uint64_t left = ((const FoundCopies *)a)->fingerprint;
    uint64_t right = ((const FoundCopies *)b)->fingerprint;
    return (left > right) - (left < right);
}

static void sort_copies(Scan *scan) {
    FoundCopies *found = scan->copies.items;
    size_t kept = 0;
    bool mixed = false;
    for (size_t i = 0; i < scan->copies.count; i++) {
        if (!is_sought(scan, found[i].distance)) continue;
        found[kept] = found[i];
        mixed |= found[kept++].fingerprint != found[0].fingerprint;
    }
    scan->copies.count = kept;
    if (mixed) qsort(found, kept, sizeof *found, compare_fingerprints);
}

bool scan_finish(Scan *scan, Hits *candidates, Error *error) {
    scan_refine(scan);
    sort_copies(scan);
    if (!error_adopt(error, &scan->error)) return false;
    candidates->count = 0;
    if (scan_measures_exactly(scan)) {
        scan->threshold = scan->hamming.until.distance;
        return hamming_list(&scan->hamming, candidates, error);
    }
    const Found *found = scan->found.items;
    size_t count = scan->found.count;
    Hit *hits = array_extend(candidates, count, error);
    for (size_t i = 0; hits && i < count; i++)
        hits[i] = (Hit){.distance = found[i].distance.lower, .rowid = found[i].row};
    return hits != NULL;
}
