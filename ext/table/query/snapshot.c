#include "table/query/snapshot.h"

#include "cluster/distinct.h"
#include "codes/copies.h"
#include "table/query/pending.h"

enum { SMALL_TABLE_BYTES = 1 << 20 };

static Snapshot *read_snapshot(Index *index, const State *state, Error *error) {
    ChunkEntries entries = {0};
    Snapshot *snapshot = chunks_read(&index->shadows, &entries, error)
                             ? cache_new_snapshot(entries.count, error)
                             : NULL;
    for (size_t i = 0; snapshot && i < snapshot->count; i++) {
        ChunkEntry *entry = &snapshot->slots[i].entry;
        *entry = entries.items[i];
        snapshot->rows += entry->rows;
        snapshot->lists += is_list(entry);
    }
    array_free(&entries);
    if (!snapshot) return NULL;
    snapshot->stamp = state->stamp;
    snapshot->layout = state->layout;
    return snapshot;
}

static Snapshot *acquire_stored(Index *index, const State *state, Error *error) {
    CacheKey key = index_cache_key(index, state, false);
    Snapshot *snapshot = cache_find(&key, state->stamp);
    if (snapshot && snapshot->stamp == state->stamp) return snapshot;
    cache_release(snapshot);
    snapshot = read_snapshot(index, state, error);
    if (snapshot && !failed(error) && cache_publish(&key, snapshot, error)) return snapshot;
    cache_release(snapshot);
    return NULL;
}

/* The stored codes come first, so that making room for the pending ones cannot evict them. */
static void add_pending(View *view, Index *index, const State *state, Error *error) {
    Backlog backlog;
    if (!index->vectors->methods->backlog(index->vectors, state->epoch, &backlog, error)) return;
    if (backlog.kind == BACKLOG_LOGGED) view->base = acquire_stored(index, state, error);
    bool up_to_date = view->base && backlog.first.number == backlog.last.number;
    if (up_to_date || backlog.kind == BACKLOG_UNKNOWN || failed(error)) return;
    view->pending =
        pending_acquire(index, state, &backlog, view->base ? view->base->rows : 0, error);
    if (view->pending && !view->pending->whole) return;
    cache_release(view->base);
    *view = (View){.base = view->pending};
}

bool view_open(View *view, Index *index, const State *state, Error *error) {
    *view = (View){0};
    if (source_can_lag(index->vectors))
        add_pending(view, index, state, error);
    else
        view->base = acquire_stored(index, state, error);
    return !failed(error);
}

void view_close(View *view) {
    cache_release(view->base);
    cache_release(view->pending);
}

void snapshot_forget(Index *index, const State *state) {
    for (int pending = 0; pending < 2; pending++) {
        CacheKey key = index_cache_key(index, state, pending);
        cache_forget(&key);
    }
}

size_t snapshot_find(const Snapshot *snapshot, int64_t id) {
    size_t at = count_below(snapshot->slots, snapshot->count, sizeof(Slot), id);
    return at < snapshot->count && snapshot->slots[at].entry.id == id ? at : snapshot->count;
}

typedef struct {
    Shared shared;
    Calibration calibration;
} CachedCalibration;

const Calibration *snapshot_calibration(Index *index, Snapshot *snapshot, Error *error) {
    const CachedCalibration *cached = cache_get(&snapshot->calibration);
    if (cached) return &cached->calibration;
    CachedCalibration *loaded = allocate_lasting(1, sizeof *loaded, error);
    if (!loaded ||
        !state_read_calibration(index->state, index->number, &loaded->calibration, error)) {
        deallocate(loaded);
        return NULL;
    }
    loaded->shared.memory = sizeof *loaded;
    cached = cache_keep(&snapshot->calibration, &loaded->shared);
    return &cached->calibration;
}

static const Router *find_router(Index *index, Snapshot *snapshot, Error *error) {
    const Router *router = cache_get(&snapshot->router);
    Router *loaded = router ? NULL : index_load_router(index, snapshot->lists, error);
    return loaded ? cache_keep(&snapshot->router, &loaded->shared) : router;
}

static bool route_query(Index *index, Snapshot *snapshot, Scan *scan, Route *route, Error *error) {
    const Router *router = find_router(index, snapshot, error);
    scan->quantised_for = 0;
    return router && router_route(router, &scan->quantised, scan->request.query, route, error);
}

/* Reads the marked rows' vectors, since equal codes need not mean equal vectors, and unmarks those
 * that differ from the first. False if none has a vector, or on failure. */
static bool confirm_copies(Index *index, const Chunk *chunk, bool *is_copy, uint64_t *fingerprint,
                           Error *error) {
    Buffer first = {0};
    size_t size = (size_t)chunk->dim * sizeof(float);
    for (size_t row = 0; row < chunk->rows; row++) {
        const float *vector =
            is_copy[row] ? source_read(index->vectors, chunk->rowids[row], error) : NULL;
        if (vector && !first.size && buffer_append(&first, vector, size, error))
            *fingerprint = vector_fingerprint(vector, chunk->dim);
        is_copy[row] = vector && first.size && memcmp(vector, first.bytes, size) == 0;
    }
    bool found = first.size > 0;
    buffer_free(&first);
    return found && !failed(error);
}

/* Takes over the chunk. NULL on failure. */
static Chunk *collapse_copies(Index *index, Chunk *chunk, Error *error) {
    bool *is_copy = allocate(chunk->rows, sizeof *is_copy, error);
    uint64_t fingerprint = 0;
    Chunk *result = chunk;
    if (is_copy && copies_suspect(chunk, is_copy) &&
        confirm_copies(index, chunk, is_copy, &fingerprint, error))
        result = copies_collapse(chunk, is_copy, fingerprint, error);
    if (failed(error)) result = NULL;
    if (result != chunk) deallocate(chunk);
    deallocate(is_copy);
    return result;
}

typedef struct {
    Index *index;
    bool keep;
    bool up_to_date; /* the codes are those of the vectors, so that copies can be confirmed */
    Snapshot *heir;  /* until the first chunk is missed, the snapshot that may inherit some */
} Loader;

/* Filling the cache takes several times as long as streaming the coarse plane through one buffer,
 * and a process may never search again. So its first search of a large table keeps nothing. */
static Loader make_loader(Index *index, const View *view) {
    Snapshot *snapshot = view->base;
    bool small = chunk_first_part_size(index_shape(index), snapshot->rows) < SMALL_TABLE_BYTES;
    bool keep = snapshot->searched || atomic_exchange(&snapshot->searched, true) || small;
    return (Loader){index, keep, !view->pending, snapshot};
}

static bool load_chunk(void *context, Slot *slot, Scan *scan, const Chunk **cached, Error *error) {
    Loader *loader = context;
    if (slot->entry.rows == 0) return true;
    if (loader->heir) cache_inherit(loader->heir);
    loader->heir = NULL;
    if ((*cached = cache_get(&slot->chunk))) return true;
    bool keep = loader->keep &&
                cache_make_room(chunk_memory(index_shape(loader->index), slot->entry.rows, true));
    Chunk *chunk = index_load_chunk(loader->index, &slot->entry, keep, error);
    if (chunk && keep && loader->up_to_date) chunk = collapse_copies(loader->index, chunk, error);
    if (!chunk) return false;
    chunk_prepare(chunk);
    if (keep) {
        *cached = cache_keep(&slot->chunk, &chunk->shared);
    } else {
        if (scan) scan_chunk(scan, chunk, NULL);
        deallocate(chunk);
    }
    return true;
}

static bool load_all(Loader *loader, Snapshot *snapshot, ChunkList *chunks, Error *error) {
    for (size_t i = 0; snapshot && i < snapshot->count; i++) {
        Slot *slot = &snapshot->slots[i];
        const Chunk *chunk = cache_get(&slot->chunk);
        if (!chunk) load_chunk(loader, slot, NULL, &chunk, error);
        if (chunk ? !array_push(chunks, chunk, error) : slot->entry.rows > 0) return false;
    }
    return true;
}

bool view_load(Index *index, const View *view, ChunkList *chunks, Error *error) {
    Loader loader = {index, .keep = true, .up_to_date = !view->pending};
    return load_all(&loader, view->base, chunks, error) &&
           load_all(&loader, view->pending, chunks, error) &&
           (!view->base->lists || find_router(index, view->base, error));
}

static bool scan_from(Loader *loader, Snapshot *snapshot, size_t first, Scan *scan, Error *error) {
    if (!snapshot || first == snapshot->count) return true;
    const Chunk **chunks = allocate(snapshot->count - first, sizeof(Chunk *), error);
    if (!chunks) return false;
    size_t count = 0;
    for (Slot *slot = snapshot->slots + first; slot < snapshot->slots + snapshot->count; slot++) {
        const Chunk *chunk = cache_get(&slot->chunk);
        if (!chunk && !load_chunk(loader, slot, scan, &chunk, error)) break;
        if (chunk) chunks[count++] = chunk;
    }
    if (!failed(error)) scan_chunks(scan, chunks, count);
    deallocate((void *)chunks);
    return !failed(error);
}

bool view_scan_all(Index *index, const View *view, Scan *scan, Error *error) {
    Loader loader = make_loader(index, view);
    return scan_from(&loader, view->base, 0, scan, error) &&
           scan_from(&loader, view->pending, 0, scan, error);
}

/* The flat chunks come last, when the threshold is low and prunes most of their rows. */
bool view_scan_near(Index *index, const View *view, Scan *scan, ProbeSettings settings,
                    ProbeTrace *trace, Error *error) {
    Loader loader = make_loader(index, view);
    Route route = {0};
    Probe probe = {view->base, &route, settings, trace, load_chunk, &loader};
    bool ok = route_query(index, view->base, scan, &route, error) &&
              probe_lists(probe, scan, error) &&
              scan_from(&loader, view->base, view->base->lists, scan, error) &&
              scan_from(&loader, view->pending, 0, scan, error);
    deallocate(route.lists);
    return ok;
}
