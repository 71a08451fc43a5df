#include "table/snapshot.h"

#include "search/copies.h"
#include "table/vectors.h"

enum { SMALL_TABLE_BYTES = 1 << 20 };

static CacheKey key_of(const Table *table, const State *state) {
    const char *file = sqlite3_db_filename(table->db, table->schema);
    bool has_file = file && *file;
    return (CacheKey){has_file ? file : "", has_file ? NULL : table, state->identity,
                      table->declaration.dim, table->declaration.metric};
}

static Snapshot *read_snapshot(Table *table, const State *state, Error *error) {
    Buffer entries = {0};
    Snapshot *snapshot = directory_read(table, &entries, error)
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
    size_t at = count_below(snapshot->slots, snapshot->count, sizeof(Slot), id);
    return at < snapshot->count && snapshot->slots[at].entry.id == id ? at : snapshot->count;
}

static Router *load_router(Table *table, size_t lists, Error *error) {
    Buffer ids = {0}, centres = {0}, spreads = {0};
    Chunk *stored = chunks_load_router(table, lists, error);
    if (stored && !router_codes_suffice(stored) &&
        chunks_list_centres(table, &ids, &centres, &spreads, error) &&
        BUFFER_COUNT(int64_t, &ids) != lists)
        fail_damaged(error, "the number of its lists' centres is not", (int64_t)lists);
    Router *router =
        failed(error) ? NULL : router_new(stored, BUFFER_ITEMS(float, &centres), error);
    buffer_free(&ids);
    buffer_free(&centres);
    buffer_free(&spreads);
    deallocate(stored);
    return router;
}

static bool route_query(Table *table, Snapshot *snapshot, Scan *scan, Route *route, Error *error) {
    const Router *router = cache_get(&snapshot->router);
    Router *loaded = router ? NULL : load_router(table, snapshot->lists, error);
    if (loaded) router = cache_keep(&snapshot->router, &loaded->shared);
    scan->aimed = 0;
    return router && router_route(router, &scan->aim, scan->goal.query, route, error);
}

/* Equal codes need not mean equal vectors, so these are read. Unmarks the rows that differ from
 * the first. False if that has no vector, or on failure. */
static bool confirm_copies(Table *table, const Chunk *chunk, bool *is_copy, uint64_t *fingerprint,
                           Error *error) {
    Buffer first = {0};
    size_t size = (size_t)chunk->dim * sizeof(float);
    for (size_t row = 0; row < chunk->rows; row++) {
        const float *vector = is_copy[row] ? vectors_read(table, chunk->rowids[row], error) : NULL;
        if (vector && !first.size && buffer_append(&first, vector, size, error))
            *fingerprint = vector_fingerprint(vector, chunk->dim);
        is_copy[row] = vector && first.size && memcmp(vector, first.bytes, size) == 0;
    }
    bool found = first.size > 0;
    buffer_free(&first);
    return found && !failed(error);
}

/* Takes over the chunk. NULL on failure. */
static Chunk *collapse_copies(Table *table, Chunk *chunk, Error *error) {
    bool *is_copy = allocate(chunk->rows, sizeof *is_copy, error);
    uint64_t fingerprint = 0;
    Chunk *result = chunk;
    if (is_copy && copies_suspect(chunk, is_copy) &&
        confirm_copies(table, chunk, is_copy, &fingerprint, error))
        result = copies_collapse(chunk, is_copy, fingerprint, error);
    if (failed(error)) result = NULL;
    if (result != chunk) deallocate(chunk);
    deallocate(is_copy);
    return result;
}

typedef struct {
    Table *table;
    bool keep;
} Loader;

/* Filling the cache takes several times as long as streaming the coarse plane through one buffer,
 * and a process may never search again. So its first search of a large table keeps nothing. */
static Loader make_loader(Table *table, Snapshot *snapshot) {
    bool small = chunk_first_part_size(table->declaration.dim, snapshot->rows) < SMALL_TABLE_BYTES;
    return (Loader){table,
                    snapshot->searched || atomic_exchange(&snapshot->searched, true) || small};
}

static const Chunk *keep_or_scan(void *context, Slot *slot, Scan *scan, Error *error) {
    const Loader *loader = context;
    const Chunk *cached = cache_get(&slot->chunk);
    if (cached || slot->entry.rows == 0) return cached;
    bool keep =
        loader->keep && cache_make_room(chunk_memory(scan->goal.dim, slot->entry.rows, true));
    Chunk *chunk = chunks_load(loader->table, &slot->entry, keep, error);
    if (chunk && keep) chunk = collapse_copies(loader->table, chunk, error);
    if (!chunk) return NULL;
    chunk_survey(chunk);
    if (keep) return cache_keep(&slot->chunk, &chunk->shared);
    scan_chunk(scan, chunk, NULL);
    free(chunk);
    return NULL;
}

static bool scan_from(Loader *loader, Snapshot *snapshot, size_t first, Scan *scan, Error *error) {
    if (first == snapshot->count) return true;
    const Chunk **chunks = allocate(snapshot->count - first, sizeof(Chunk *), error);
    if (!chunks) return false;
    size_t count = 0;
    for (size_t i = first; i < snapshot->count && !failed(error); i++)
        if ((chunks[count] = keep_or_scan(loader, &snapshot->slots[i], scan, error))) count++;
    if (!failed(error)) scan_chunks(scan, chunks, count);
    free((void *)chunks);
    return !failed(error);
}

bool snapshot_scan_all(Table *table, Snapshot *snapshot, Scan *scan, Error *error) {
    Loader loader = make_loader(table, snapshot);
    return scan_from(&loader, snapshot, 0, scan, error);
}

/* The loose chunks come last, when the horizon is near and rules most of their rows out. */
bool snapshot_scan_near(Table *table, Snapshot *snapshot, Scan *scan, ProbeSettings settings,
                        ProbeTrace *trace, Error *error) {
    Loader loader = make_loader(table, snapshot);
    Route route = {0};
    Probe probe = {snapshot, &route, settings, trace, keep_or_scan, &loader};
    bool ok = route_query(table, snapshot, scan, &route, error) &&
              probe_lists(probe, scan, error) &&
              scan_from(&loader, snapshot, snapshot->lists, scan, error);
    deallocate(route.lists);
    return ok;
}
