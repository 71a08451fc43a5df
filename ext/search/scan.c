#include "search/scan.h"

#include "base/parallel.h"
#include "kernel/kernel.h"

#include <math.h>

enum {
    BYTES_PER_THREAD = 4 << 20, /* take about as long to scan as a sleeping core may to wake */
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

static void narrow_horizon(Scan *scan, double horizon) {
    if (horizon > scan->horizon) return;
    scan->horizon = horizon;
    scan->reach = space_reach(scan->goal.metric, horizon);
    /* An error that is large beside the distance itself is not at a random angle to it. */
    if (scan->goal.approximate) scan->aim.growth = 1 / MAX(scan->reach, 1e-100);
}

bool scan_init(Scan *scan, Goal goal, Error *error) {
    *scan = (Scan){.goal = goal, .horizon = INFINITY};
    if (!aim_init(&scan->aim, goal.metric, goal.dim, error)) return false;
    if (goal.approximate) scan->aim.doubt = (float)(DEVIATIONS / sqrt(goal.dim));
    narrow_horizon(scan, goal.ceiling);
    return true;
}

void scan_free(Scan *scan) {
    aim_free(&scan->aim);
    buffer_free(&scan->uppers.hits);
    buffer_free(&scan->found);
    buffer_free(&scan->copies);
}

static void note_upper_bound(Scan *scan, double upper) {
    Heap *uppers = &scan->uppers;
    if (upper > scan->horizon || isinf(upper)) return;
    if (heap_count(uppers) < scan->goal.want)
        heap_push(uppers, (Hit){.distance = -upper}, &scan->error);
    else
        heap_replace_top(uppers, (Hit){.distance = -upper});
    if (heap_count(uppers) == scan->goal.want) narrow_horizon(scan, -heap_hits(uppers)->distance);
}

/* A row that is within the horizon so far. */
typedef struct {
    Bounds distance;
    const Chunk *unrefined; /* its chunk, if the fine plane could still tighten the bounds */
    int64_t row;            /* its place there; or else its rowid */
} Found;

static bool is_sought(const Scan *scan, Bounds distance) {
    return distance.lower <= scan->horizon && distance.upper >= scan->goal.floor;
}

static void aim_at(Scan *scan, const Chunk *chunk) {
    if (scan->aimed != chunk->centre_hash)
        kernels.codes->aim(&scan->aim, scan->goal.query, chunk->centre);
    scan->aimed = chunk->centre_hash;
}

static void settle(Found *found) {
    *found = (Found){found->distance, NULL, chunk_rowid(found->unrefined, (size_t)found->row)};
}

static void refine(Scan *scan, Found *found) {
    const Chunk *chunk = found->unrefined;
    aim_at(scan, chunk);
    Bounds reach = kernels.bounds->refine(&scan->aim, &chunk->codes, (size_t)found->row);
    if (reach.lower <= reach.upper) found->distance = space_distance(scan->goal.metric, reach);
    scan->futile = is_sought(scan, found->distance) ? scan->futile + 1 : scan->futile / 2;
    settle(found);
}

static void count_towards_horizon(Scan *scan, Bounds distance) {
    if (distance.lower > scan->goal.floor) note_upper_bound(scan, distance.upper);
}

/* When refining has long failed to rule rows out, the data defeats the codes, and time spent on
 * them is lost. Now and then it is tried again, in case only part of the table is like that. */
static bool is_defeated(Scan *scan) {
    return scan->futile > FUTILE_REFINEMENTS + 4 * scan->goal.want && ++scan->skipped % RETRY_EVERY;
}

/* Most rows that pass the coarse bound will be ruled out by the final horizon, so only those that
 * look likely to bring it nearer are refined at once. Likely bounds do that well enough as they
 * are. */
static void consider(Scan *scan, const Chunk *chunk, size_t row, Bounds reach) {
    if (reach.lower > scan->reach) return;
    Found found = {space_distance(scan->goal.metric, reach), chunk, (int64_t)row};
    if (!chunk->codes.fine)
        settle(&found);
    else if (!scan->goal.approximate && reach.lower + reach.upper < 2 * scan->reach &&
             !is_defeated(scan))
        refine(scan, &found);
    if (!is_sought(scan, found.distance)) return;
    Found *end = buffer_extend(&scan->found, sizeof found, &scan->error);
    if (end) *end = found;
    count_towards_horizon(scan, found.distance);
}

static void scan_run(Scan *scan, const Chunk *chunk, Run run) {
    uint8_t kept[MAX_SIFT];
    Bounds bounds[MAX_SIFT];
    aim_at(scan, chunk);
    int found = kernels.bounds->sift(&scan->aim, run, scan->reach, kept, bounds);
    for (int i = 0; i < found; i++) {
        size_t row = run.first + kept[i];
        if (!scan->goal.only || rowset_has(scan->goal.only, chunk_rowid(chunk, row)))
            consider(scan, chunk, row, bounds[i]);
    }
}

static void scan_members(Scan *scan, const Chunk *chunk, Run run) {
    uint8_t members[MAX_SIFT];
    const RowSet *only = scan->goal.only;
    int found =
        chunk->consecutive
            ? rowset_select_range(only, chunk->first_rowid + (int64_t)run.first, run.count, members)
            : rowset_select(only, chunk->rowids + run.first, run.count, members);
    if (found * SPARSE < run.count && chunk->codes.fine) {
        for (int i = 0; i < found; i++)
            consider(scan, chunk, run.first + members[i], (Bounds){NAN, NAN});
    } else if (found) {
        scan_run(scan, chunk, run);
    }
}

static void count_copies_towards_horizon(Scan *scan, const FoundCopies *found) {
    const RowSet *only = scan->goal.only;
    if (found->distance.lower <= scan->goal.floor) return;
    for (size_t i = 0; i < found->copies->count && found->distance.upper < scan->horizon; i++)
        if (!only || rowset_has(only, found->copies->rowids[i]))
            note_upper_bound(scan, found->distance.upper);
}

/* Chunk after chunk may have copies of the same vector, whose bounds are then known already. */
static void scan_copies(Scan *scan, const Chunk *chunk) {
    FoundCopies *found = &scan->last_copies;
    if (chunk->copies.count == 0) return;
    if (!found->copies || found->fingerprint != chunk->copies.fingerprint) {
        aim_at(scan, chunk);
        Bounds reach = kernels.bounds->refine(&scan->aim, &chunk->codes, chunk->rows);
        found->distance = space_distance(scan->goal.metric, reach);
    }
    *found = (FoundCopies){&chunk->copies, chunk->copies.fingerprint, found->distance};
    if (!is_sought(scan, found->distance)) return;
    buffer_append(&scan->copies, found, sizeof *found, &scan->error);
    count_copies_towards_horizon(scan, found);
}

void scan_chunk(Scan *scan, const Chunk *chunk, const Chunk *next) {
    if (next && scan->goal.only && !next->consecutive)
        prefetch_bytes(next->rowids, next->rows * sizeof *next->rowids);
    if (next && next->rows && !scan->goal.only) {
        for (size_t row = 0; row < FACTORS_AHEAD; row += CACHE_LINE / sizeof(float))
            chunk_prefetch_factors(next, row);
        if (next->centre_hash != chunk->centre_hash) chunk_prefetch_centre(next);
    }
    for (size_t first = 0; first < chunk->rows; first += MAX_SIFT)
        (scan->goal.only ? scan_members : scan_run)(scan, chunk, chunk_run(chunk, first, next));
    scan_copies(scan, chunk);
}

static void drop_distant(Scan *scan) {
    Found *found = BUFFER_ITEMS(Found, &scan->found);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(Found, &scan->found); i++) {
        found[kept] = found[i];
        kept += is_sought(scan, found[i].distance);
    }
    scan->found.size = kept * sizeof *found;
}

static void prefetch_found(const Found *found, size_t at) {
    const Chunk *chunk = found[at].unrefined, *previous = at ? found[at - 1].unrefined : NULL;
    if (!chunk) return;
    chunk_prefetch_row(chunk, (size_t)found[at].row);
    if (!previous || previous->centre_hash != chunk->centre_hash) chunk_prefetch_centre(chunk);
}

/* Refines the rows found at [begin, end), which have not counted towards the horizon yet. */
static void refine_found(Scan *scan, size_t begin, size_t end, size_t prefetched) {
    Found *found = BUFFER_ITEMS(Found, &scan->found);
    for (size_t i = begin; i < end; i++) {
        for (; prefetched < MIN(i + ROWS_AHEAD, end); prefetched++)
            prefetch_found(found, prefetched);
        if (found[i].unrefined && is_sought(scan, found[i].distance)) {
            if (isfinite(found[i].distance.upper) && is_defeated(scan))
                settle(&found[i]);
            else
                refine(scan, &found[i]);
        }
        count_towards_horizon(scan, found[i].distance);
    }
}

/* They are refined one call later, when their codes have arrived from memory. */
void scan_rows(Scan *scan, const Chunk *chunk, size_t first, const uint8_t *rows, int count) {
    size_t waiting = scan->waiting, end = BUFFER_COUNT(Found, &scan->found);
    for (int i = 0; i < count; i++) {
        consider(scan, chunk, first + rows[i], (Bounds){NAN, NAN});
        chunk_prefetch_row(chunk, first + rows[i]);
    }
    if (count) chunk_prefetch_centre(chunk);
    if (waiting) refine_found(scan, scan->waiting_from, scan->waiting_from + waiting, SIZE_MAX);
    scan->waiting_from = end;
    scan->waiting = BUFFER_COUNT(Found, &scan->found) - end;
}

/* The upper bounds are counted afresh, so that no row counts twice. */
static void refine_remaining(Scan *scan) {
    drop_distant(scan);
    scan->uppers.hits.size = scan->waiting = 0;
    refine_found(scan, 0, BUFFER_COUNT(Found, &scan->found), 0);
    drop_distant(scan);
}

typedef struct {
    Scan *first, *others;
    const Chunk *const *chunks;
} Team;

static void scan_grain(void *context, size_t begin, size_t end, int worker) {
    const Team *team = context;
    Scan *scan = worker ? &team->others[worker - 1] : team->first;
    for (size_t i = begin; i < end; i++) {
        if (i + 2 < end) prefetch_bytes(team->chunks[i + 2], sizeof(Chunk));
        scan_chunk(scan, team->chunks[i], i + 1 < end ? team->chunks[i + 1] : NULL);
    }
    /* Rows that a filter picked out have no bounds yet, and are many: threads share the work. */
    if (scan->goal.only && BUFFER_COUNT(Found, &scan->found) > MOST_UNREFINED + 2 * scan->refined) {
        refine_remaining(scan);
        scan->refined = BUFFER_COUNT(Found, &scan->found);
    }
}

static void absorb(Scan *scan, const Scan *other) {
    error_adopt(&scan->error, &other->error);
    buffer_append(&scan->found, other->found.bytes, other->found.size, &scan->error);
    buffer_append(&scan->copies, other->copies.bytes, other->copies.size, &scan->error);
    for (size_t i = 0; i < heap_count(&other->uppers); i++)
        note_upper_bound(scan, -heap_hits(&other->uppers)[i].distance);
    narrow_horizon(scan, other->horizon);
}

/* About how much memory scanning the chunks will read. */
static size_t bytes_to_scan(const Scan *scan, const Chunk *const *chunks, size_t count) {
    enum { SAMPLES = 8 };
    size_t rows = 0;
    for (size_t i = 0; count && i < SAMPLES; i++)
        rows += chunks[(2 * i + 1) * count / SAMPLES / 2]->rows * count / SAMPLES;
    size_t visited = rows;
    if (scan->goal.only) visited = MIN(rows, SPARSE * rowset_count(scan->goal.only));
    return rows * 2 * sizeof(int64_t) + chunk_first_part_size(scan->goal.dim, visited);
}

void scan_chunks(Scan *scan, const Chunk *const *chunks, size_t count) {
    size_t bytes = bytes_to_scan(scan, chunks, count) + 1;
    size_t others = MIN((size_t)parallel_threads(), MAX(bytes / BYTES_PER_THREAD, 1)) - 1;
    Team team = {scan, others ? allocate_aligned(others, sizeof *scan, &scan->error) : NULL,
                 chunks};
    for (size_t i = 0; team.others && i < others; i++)
        scan_init(&team.others[i], scan->goal, &scan->error);
    if (!failed(&scan->error))
        parallel_run((Work){count, divide_up(count * BYTES_PER_GRAIN, bytes), (int)others + 1,
                            scan_grain, &team, NULL},
                     &scan->error);
    for (size_t i = 0; team.others && i < others; i++) {
        absorb(scan, &team.others[i]);
        scan_free(&team.others[i]);
    }
    free_aligned(team.others);
}

static int compare_fingerprints(const void *a, const void *b) {
    uint64_t left = ((const FoundCopies *)a)->fingerprint;
    uint64_t right = ((const FoundCopies *)b)->fingerprint;
    return (left > right) - (left < right);
}

static void sort_copies(Scan *scan) {
    FoundCopies *found = BUFFER_ITEMS(FoundCopies, &scan->copies);
    size_t kept = 0;
    bool mixed = false;
    for (size_t i = 0; i < BUFFER_COUNT(FoundCopies, &scan->copies); i++) {
        if (!is_sought(scan, found[i].distance)) continue;
        found[kept] = found[i];
        mixed |= found[kept++].fingerprint != found[0].fingerprint;
    }
    scan->copies.size = kept * sizeof *found;
    if (mixed) qsort(found, kept, sizeof *found, compare_fingerprints);
}

bool scan_finish(Scan *scan, Buffer *candidates, Error *error) {
    refine_remaining(scan);
    sort_copies(scan);
    if (!error_adopt(error, &scan->error)) return false;
    const Found *found = BUFFER_ITEMS(Found, &scan->found);
    size_t count = BUFFER_COUNT(Found, &scan->found);
    candidates->size = 0;
    Hit *hits = buffer_extend(candidates, count * sizeof *hits, error);
    for (size_t i = 0; hits && i < count; i++)
        hits[i] = (Hit){.distance = found[i].distance.lower, .rowid = found[i].row};
    return hits != NULL;
}
