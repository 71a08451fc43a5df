#include "codes/tiled_scan.h"

#include "codes/centring.h"
#include "kernel/kernel.h"
#include "kernel/tiles.h"

#include <math.h>

enum {
    TILE_BYTES = 24 << 10,        /* most of a first-level cache */
    FEWEST_QUERIES = 24,          /* fewer would not repay the unpacking */
    ELEMENTS_PER_SLAB = 12 << 20, /* a group scans these between two polls for an interrupt */
};

/* The queries that one thread screens. */
typedef struct {
    Scan *scans;
    size_t count;
    bool tiled;
    QuantisedQuery *quantised; /* each query less the origin */
    float *bases;              /* each query's TileQuery.base */
    uint64_t centroid_hash;    /* of the chunk that `bases` and `centroid` are for */
    float *centroid;           /* less the origin, in a query's layout */
    Tile tile;
} Group;

typedef struct {
    Metric metric;
    int dim;
    float *origin;
    Group *groups;
    size_t group_count;
    const Chunk *const *chunks; /* of the present slab */
    size_t chunk_count;
} Pass;

/* Setting up */

static int tile_rows(int dim) {
    size_t groups = TILE_BYTES / code_span(dim) / TILE_ROW_GROUP;
    return (int)MIN(MAX(groups, 1) * TILE_ROW_GROUP, MAX_RUN);
}

/* The queries are quantised finest from their own mean. A dot product allows no shift. */
static bool choose_origin(Pass *pass, const Scan *scans, size_t count, Error *error) {
    size_t dim = (size_t)pass->dim;
    pass->origin = allocate(dim, sizeof(float), error);
    if (!pass->origin || metric_uses_dot(pass->metric)) return pass->origin != NULL;
    FloatArray queries = {0};
    for (size_t i = 0; i < count; i++) array_append(&queries, scans[i].request.query, dim, error);
    Matrix matrix = {queries.items, count, pass->dim};
    if (!failed(error) && centroid_at_mean(matrix, pass->origin, error))
        centroid_drop_if_useless(matrix, pass->origin);
    array_free(&queries);
    return !failed(error);
}

static bool group_init(Group *group, const Pass *pass, Scan *scans, size_t count, Error *error) {
    size_t span = code_span(pass->dim);
    group->scans = scans;
    group->count = count;
    group->tiled = count >= FEWEST_QUERIES && metric_has_lists(pass->metric);
    if (!group->tiled) return true;
    group->tile.dim = pass->dim;
    group->tile.dot = metric_uses_dot(pass->metric);
    group->tile.levels = allocate_aligned((size_t)tile_rows(pass->dim), span, error);
    group->centroid = allocate(span, sizeof *group->centroid, error);
    group->bases = allocate(count, sizeof *group->bases, error);
    group->quantised = allocate(count, sizeof *group->quantised, error);
    for (size_t i = 0; i < count && !failed(error); i++)
        if (quantised_query_init(&group->quantised[i], pass->metric, pass->dim, error))
            kernels.codes->quantise_query(&group->quantised[i], scans[i].request.query,
                                          pass->origin);
    return !failed(error);
}

static void group_free(Group *group) {
    for (size_t i = 0; group->quantised && i < group->count; i++)
        quantised_query_free(&group->quantised[i]);
    deallocate(group->quantised);
    deallocate(group->bases);
    deallocate(group->centroid);
    free_aligned(group->tile.levels);
}

static bool make_groups(Pass *pass, Scan *scans, size_t count, int threads, Error *error) {
    size_t groups = round_up(divide_up(count, QUERIES_PER_GROUP), MIN((size_t)threads, count));
    pass->groups = allocate(groups, sizeof *pass->groups, error);
    for (size_t i = 0; i < groups && !failed(error); i++) {
        size_t begin = count * i / groups, end = count * (i + 1) / groups;
        group_init(&pass->groups[pass->group_count++], pass, scans + begin, end - begin, error);
    }
    return !failed(error);
}

/* Scanning */

static void move_to_centroid(Group *group, const Chunk *chunk, const float *origin) {
    int dim = chunk->dim, half = (int)code_bytes(dim);
    const DenseKernels *dense = kernels.dense;
    float *highs = group->centroid + code_span(dim) / 2;
    float square = dense->shift(chunk->centroid, 1, origin, half, group->centroid) +
                   dense->shift(chunk->centroid + half, 1, origin + half, dim - half, highs);
    group->tile.centroid_norm = sqrtf(square);
    group->centroid_hash = chunk->centroid_hash;
    for (size_t i = 0; i < group->count; i++)
        group->bases[i] =
            kernels.tiles->base(&group->tile, group->scans[i].request.query, chunk->centroid);
}

static void screen_tile(Group *group, const Chunk *chunk, size_t first) {
    TileQuery queries[TILE_QUERIES];
    for (size_t at = 0; at < group->count; at += TILE_QUERIES) {
        for (size_t i = 0; i < TILE_QUERIES; i++) {
            size_t query = MIN(at + i, group->count - 1);
            queries[i].quantised = &group->quantised[query];
            queries[i].base = group->bases[query];
            queries[i].threshold = (float)group->scans[query].code_threshold;
        }
        kernels.tiles->screen(&group->tile, queries);
        for (size_t i = 0; i < MIN(TILE_QUERIES, group->count - at); i++) {
            Scan *scan = &group->scans[at + i];
            if (!(queries[i].count || scan->waiting) || scan->abandoned) continue;
            scan_rows(scan, chunk, first, queries[i].kept, queries[i].count);
            scan_shed(scan);
        }
    }
}

static void scan_in_tiles(Group *group, const Chunk *chunk, const float *origin) {
    if (group->centroid_hash != chunk->centroid_hash) move_to_centroid(group, chunk, origin);
    size_t most = (size_t)tile_rows(chunk->dim);
    for (size_t first = 0; first < chunk->rows; first += most) {
        group->tile.rows = (int)MIN(most, chunk->rows - first);
        kernels.tiles->unpack(&group->tile, &chunk->codes, first, group->centroid);
        screen_tile(group, chunk, first);
    }
}

static void scan_one_by_one(Group *group, const Chunk *chunk) {
    for (Scan *scan = group->scans; scan < group->scans + group->count; scan++) {
        if (!scan->abandoned) scan_chunk(scan, chunk, NULL);
        scan_shed(scan);
    }
}

static void scan_slab(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Pass *pass = context;
    for (Group *group = pass->groups + begin; group < pass->groups + end; group++) {
        for (size_t i = 0; i < pass->chunk_count; i++) {
            const Chunk *chunk = pass->chunks[i];
            if (group->tiled && !chunk->copies.count)
                scan_in_tiles(group, chunk, pass->origin);
            else
                scan_one_by_one(group, chunk);
        }
    }
}

static size_t slab_length(const Chunk *const *chunks, size_t most) {
    size_t count = 0;
    for (size_t elements = 0; count < most && elements < ELEMENTS_PER_SLAB; count++)
        elements += chunks[count]->rows * code_span(chunks[count]->dim);
    return count;
}

bool scan_tiled(Scan *scans, size_t count, const ChunkList *chunks, int threads, Progress *progress,
                Error *error) {
    Pass pass = {scans->request.metric, .dim = scans->request.dim};
    if (choose_origin(&pass, scans, count, error)) make_groups(&pass, scans, count, threads, error);
    for (size_t at = 0; at < chunks->count && !failed(error); at += pass.chunk_count) {
        pass.chunks = chunks->items + at;
        pass.chunk_count = slab_length(pass.chunks, chunks->count - at);
        parallel_run((Work){pass.group_count, 1, threads, scan_slab, &pass, progress}, error);
    }
    for (size_t i = 0; i < pass.group_count; i++) group_free(&pass.groups[i]);
    deallocate(pass.groups);
    deallocate(pass.origin);
    return !failed(error);
}
