#include "table/snapshot.h"

enum { SMALL_TABLE_BYTES = 1 << 20 };

static CacheKey key_of(const Table *table, const State *state) {
    const char *file = sqlite3_db_filename(table->db, table->schema);
    bool has_file = file && *file;
    return (CacheKey){has_file ? file : "", has_file ? NULL : table, state->identity,
                      table->declaration.dim, table->declaration.metric};
}

static Snapshot *read_snapshot(Table *table, const State *state, Error *error) {
    Buffer entries = {0};
    Snapshot *snapshot = chunks_directory(table, &entries, error)
                             ? cache_new_snapshot(BUFFER_COUNT(ChunkEntry, &entries), error)
                             : NULL;
    for (size_t i = 0; snapshot && i < snapshot->count; i++) {
        ChunkEntry *entry = &snapshot->slots[i].entry;
        *entry = BUFFER_ITEMS(ChunkEntry, &entries)[i];
        snapshot->rows += entry->rows;
        snapshot->lists += is_list(entry);
    }
    buffer_free(&entries);
    if (!snapshot) return NULL;
    snapshot->token = state->token;
    snapshot->layout = state->layout;
    if (snapshot->lists) state_read_calibration(table, &snapshot->calibration, error);
    return snapshot;
}

Snapshot *snapshot_acquire(Table *table, const State *state, Error *error) {
    CacheKey key = key_of(table, state);
    Snapshot *latest = cache_find(&key);
    if (latest && latest->token == state->token) return latest;
    Snapshot *snapshot = read_snapshot(table, state, error);
    if (snapshot && latest) cache_inherit(snapshot, latest);
    cache_release(latest);
    if (snapshot && !failed(error) && cache_publish(&key, snapshot, error)) return snapshot;
    cache_release(snapshot);
    return NULL;
}

void snapshot_forget(Table *table) {
    Error ignored = {0}; /* a table that cannot be read can still be dropped */
    State state;
    if (!state_read(table, &state, &ignored)) return;
    CacheKey key = key_of(table, &state);
    cache_forget(&key);
}

size_t snapshot_find(const Snapshot *snapshot, int64_t id) {
    size_t low = 0, high = snapshot->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (snapshot->slots[middle].entry.id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < snapshot->count && snapshot->slots[low].entry.id == id ? low : snapshot->count;
}

static const Router *load_router(Table *table, Snapshot *snapshot, Error *error) {
    Buffer ids = {0}, centres = {0}, spreads = {0};
    chunks_list_centres(table, &ids, &centres, &spreads, error);
    Matrix matrix = {BUFFER_ITEMS(float, &centres), BUFFER_COUNT(int64_t, &ids),
                     table->declaration.dim};
    if (matrix.count != snapshot->lists)
        fail_damaged(error, "its lists and centres differ in number:", (int64_t)matrix.count);
    Router *router = failed(error) ? NULL
                                   : router_new(table->declaration.metric, matrix,
                                                BUFFER_ITEMS(float, &spreads), error);
    buffer_free(&ids);
    buffer_free(&centres);
    buffer_free(&spreads);
    return router ? cache_keep_router(snapshot, router) : NULL;
}

bool snapshot_route(Table *table, Snapshot *snapshot, Scan *scan, Route *route, Error *error) {
    const Router *router = snapshot->router;
    if (!router) router = load_router(table, snapshot, error);
    return router && router_route(router, &scan->aim, scan->goal.query, route, error);
}

/* Filling the cache takes several times as long as streaming the coarse plane through one buffer,
 * and a process may never search again. So its first search of a large table keeps nothing. */
static bool worth_keeping(Snapshot *snapshot, int dim) {
    if (snapshot->searched) return true;
    snapshot->searched = true;
    return chunk_first_part_size(dim, snapshot->rows) < SMALL_TABLE_BYTES;
}

/* Returns the chunk if the cache has it or takes it. Otherwise it is scanned at once, and let go.
 */
static const Chunk *keep_or_scan(Table *table, Slot *slot, bool keep, Scan *scan, Error *error) {
    const Chunk *cached = slot->chunk;
    if (cached || slot->entry.rows == 0) return cached;
    keep = keep && cache_make_room(chunk_memory(scan->goal.dim, slot->entry.rows, true));
    Chunk *chunk = chunks_load(table, &slot->entry, keep, error);
    if (!chunk) return NULL;
    if (keep) return cache_keep_chunk(slot, chunk);
    scan_chunk(scan, chunk, NULL);
    free(chunk);
    return NULL;
}

static bool scan_from(Table *table, Snapshot *snapshot, size_t first, bool keep, Scan *scan,
                      Error *error) {
    const Chunk **chunks = allocate(snapshot->count - first, sizeof(Chunk *), error);
    if (!chunks) return false;
    size_t count = 0;
    for (size_t i = first; i < snapshot->count && !failed(error); i++)
        if ((chunks[count] = keep_or_scan(table, &snapshot->slots[i], keep, scan, error))) count++;
    if (!failed(error)) scan_chunks(scan, chunks, count);
    free((void *)chunks);
    return !failed(error);
}

bool snapshot_scan_all(Table *table, Snapshot *snapshot, Scan *scan, Error *error) {
    return scan_from(table, snapshot, 0, worth_keeping(snapshot, scan->goal.dim), scan, error);
}

bool snapshot_scan_near(Table *table, Snapshot *snapshot, Scan *scan, double effort, Error *error) {
    bool keep = worth_keeping(snapshot, scan->goal.dim);
    Route route;
    if (!snapshot_route(table, snapshot, scan, &route, error)) return false;
    for (size_t at = 0, rows = 0; at < route.count && !failed(error); at++) {
        if (route_effort(&route, at, rows, scan->reach) > effort) break;
        Slot *slot = &snapshot->slots[route.lists[at]];
        const Chunk *chunk = keep_or_scan(table, slot, keep, scan, error);
        const Slot *next = &snapshot->slots[route.lists[MIN(at + 1, route.count - 1)]];
        if (at + 2 < route.count)
            prefetch_bytes(snapshot->slots[route.lists[at + 2]].chunk, sizeof(Chunk));
        if (chunk) scan_chunk(scan, chunk, next->chunk);
        rows += slot->entry.rows;
    }
    free(route.lists);
    /* The loose chunks come last, when the horizon is near and rules most of their rows out. */
    return !failed(error) && scan_from(table, snapshot, snapshot->lists, keep, scan, error);
}
