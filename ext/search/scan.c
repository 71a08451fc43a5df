#include "search/scan.h"

#include "base/parallel.h"
#include "kernel/kernel.h"

#include <math.h>

enum {
    BYTES_PER_THREAD = 2 << 20, /* take about twice as long to scan as a thread takes to start */
    BYTES_PER_GRAIN = 256 << 10,
    SPARSE = 8, /* if a filter passes under one row in this many, they are visited one by one */
};

/* A coding error points in no particular direction, so its share along the line to the query is
 * about 1/sqrt(dim) of its length. An approximate scan allows for this many times that. */
static const double DEVIATIONS = 3.5;

static void set_horizon(Scan *scan, double horizon) {
    scan->horizon = horizon;
    scan->reach = space_reach(scan->goal.metric, horizon);
    /* An error that is large beside the distance itself is not at a random angle to it. */
    if (scan->goal.approximate) scan->aim.growth = 1 / MAX(scan->reach, 1e-100);
}

bool scan_init(Scan *scan, Goal goal, Error *error) {
    *scan = (Scan){.goal = goal};
    if (!aim_init(&scan->aim, goal.metric, goal.dim, error)) return false;
    if (goal.approximate) scan->aim.doubt = DEVIATIONS / sqrt(goal.dim);
    set_horizon(scan, goal.ceiling);
    return true;
}

void scan_free(Scan *scan) {
    aim_free(&scan->aim);
    buffer_free(&scan->uppers.hits);
    buffer_free(&scan->found);
}

static void note_upper_bound(Scan *scan, double upper) {
    Heap *uppers = &scan->uppers;
    if (upper >= scan->horizon) return;
    if (heap_count(uppers) < scan->goal.want)
        heap_push(uppers, (Hit){.distance = -upper}, &scan->error);
    else
        heap_replace_top(uppers, (Hit){.distance = -upper});
    if (heap_count(uppers) == scan->goal.want) set_horizon(scan, -heap_hits(uppers)->distance);
}

static void consider(Scan *scan, const Chunk *chunk, size_t row, Bounds reach) {
    if (reach.lower > scan->reach) return;
    if (chunk->codes.fine) {
        Bounds fine = kernels.codes->refine(&scan->aim, &chunk->codes, row);
        if (fine.lower <= fine.upper) reach = fine;
    }
    Bounds distance = space_distance(scan->goal.metric, reach);
    if (distance.lower > scan->horizon || distance.upper <= scan->goal.floor) return;
    Hit hit = {.distance = distance.lower, .rowid = chunk->rowids[row]};
    buffer_append(&scan->found, &hit, sizeof hit, &scan->error);
    if (distance.lower > scan->goal.floor) note_upper_bound(scan, distance.upper);
}

static void prefetch(const void *start, size_t size) {
    for (size_t at = 0; at < size; at += CACHE_LINE) __builtin_prefetch((const char *)start + at);
    __builtin_prefetch((const char *)start + size - 1);
}

static void prefetch_row(const Chunk *chunk, const uint8_t *plane, size_t row) {
    size_t bytes = code_bytes(chunk->dim);
    if (plane) prefetch(plane + row * bytes, MIN(bytes, 512));
}

static void scan_run(Scan *scan, const Chunk *chunk, size_t first, int count) {
    uint8_t kept[MAX_SIFT];
    Bounds bounds[MAX_SIFT];
    int found =
        kernels.codes->sift(&scan->aim, &chunk->codes, first, count, scan->reach, kept, bounds);
    for (int i = 0; i < found; i++) prefetch_row(chunk, chunk->codes.fine, first + kept[i]);
    for (int i = 0; i < found; i++) {
        size_t row = first + kept[i];
        if (!scan->goal.only || rowset_has(scan->goal.only, chunk->rowids[row]))
            consider(scan, chunk, row, bounds[i]);
    }
}

static void scan_members(Scan *scan, const Chunk *chunk, size_t first, int count) {
    uint8_t members[MAX_SIFT];
    int found = rowset_select(scan->goal.only, chunk->rowids + first, count, members);
    if (found == 0) return;
    bool sparse = found * SPARSE < count;
    for (int i = 0; sparse && i < found; i++)
        prefetch_row(chunk, chunk->codes.coarse, first + members[i]);
    kernels.codes->aim(&scan->aim, scan->goal.query, chunk->centre);
    for (int i = 0; sparse && i < found; i++) scan_run(scan, chunk, first + members[i], 1);
    if (!sparse) scan_run(scan, chunk, first, count);
}

void scan_chunk(Scan *scan, const Chunk *chunk, const Chunk *next) {
    if (next) prefetch(next, sizeof *next + MIN((size_t)chunk->dim * sizeof(float), 2048));
    if (!scan->goal.only) kernels.codes->aim(&scan->aim, scan->goal.query, chunk->centre);
    for (size_t first = 0; first < chunk->rows; first += MAX_SIFT) {
        int count = (int)MIN(chunk->rows - first, MAX_SIFT);
        (scan->goal.only ? scan_members : scan_run)(scan, chunk, first, count);
    }
}

typedef struct {
    Scan *first, *others;
    const Chunk *const *chunks;
} Team;

static void scan_grain(void *context, size_t begin, size_t end, int worker) {
    const Team *team = context;
    Scan *scan = worker ? &team->others[worker - 1] : team->first;
    for (size_t i = begin; i < end; i++)
        scan_chunk(scan, team->chunks[i], i + 1 < end ? team->chunks[i + 1] : NULL);
}

static void absorb(Scan *scan, const Scan *other) {
    if (failed(&other->error) && !failed(&scan->error)) scan->error = other->error;
    buffer_append(&scan->found, other->found.bytes, other->found.size, &scan->error);
    for (size_t i = 0; i < heap_count(&other->uppers); i++)
        note_upper_bound(scan, -heap_hits(&other->uppers)[i].distance);
}

/* About how much memory scanning the chunks will read. */
static size_t bytes_to_scan(const Scan *scan, const Chunk *const *chunks, size_t count) {
    size_t rows = count ? count * chunks[count / 2]->rows : 0, visited = rows;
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

bool scan_finish(Scan *scan, Buffer *candidates, Error *error) {
    if (failed(&scan->error) && !failed(error)) *error = scan->error;
    Hit *hits = BUFFER_ITEMS(Hit, &scan->found);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(Hit, &scan->found); i++)
        if (hits[i].distance <= scan->horizon) hits[kept++] = hits[i];
    candidates->size = 0;
    return !failed(error) && buffer_append(candidates, hits, kept * sizeof *hits, error);
}
