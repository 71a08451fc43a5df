#include "table/query/pending.h"

#include "codes/centring.h"
#include "codes/rowset.h"

enum {
    CHUNK_ROWS = 256,
    FREE_BYTES = 32 << 20, /* so much of a backlog is coded even if the cache has no room */
    FREE_GROWTH = 4096,    /* a snapshot is made afresh once it has doubled, and grown by this */
};

typedef struct {
    Index *index;
    ARRAY(Slot) slots;
    size_t bytes;
    bool whole, too_large;
    Rowids rowids; /* of the next chunk */
    FloatArray floats, centroid;
} Builder;

/* Keeping the centroid of the chunk before spares a scan from quantising the query again. */
static bool choose_centroid(Builder *builder, Matrix vectors, Error *error) {
    if (index_shape(builder->index).bits) return true;
    if (!array_reserve(&builder->centroid, (size_t)vectors.dim, error)) return false;
    float *centroid = builder->centroid.items;
    if (!centroid_at_mean(vectors, centroid, error)) return false;
    const Chunk *previous = builder->slots.count
                                ? cache_get(&builder->slots.items[builder->slots.count - 1].chunk)
                                : NULL;
    if (previous && centroid_is_near(vectors, centroid, previous->centroid))
        memcpy(centroid, previous->centroid, (size_t)vectors.dim * sizeof *centroid);
    else
        centroid_drop_if_useless(vectors, centroid);
    return true;
}

static Slot *add_slot(Builder *builder, size_t rows, Error *error) {
    Slot slot = {.entry = {.id = (int64_t)builder->slots.count + 1, .rows = rows}};
    if (!array_push(&builder->slots, slot, error)) return NULL;
    return &builder->slots.items[builder->slots.count - 1];
}

static bool finish_chunk(Builder *builder, Error *error) {
    Matrix vectors = {builder->floats.items, builder->rowids.count, index_dim(builder->index)};
    if (vectors.count == 0) return true;
    size_t memory = chunk_memory(index_shape(builder->index), vectors.count, true);
    builder->bytes += memory;
    builder->too_large =
        !cache_make_room(memory) && (builder->whole || builder->bytes > FREE_BYTES);
    if (builder->too_large || !choose_centroid(builder, vectors, error)) return false;
    Chunk *chunk = chunk_encode(builder->index->metric, vectors, builder->rowids.items,
                                builder->centroid.items, error);
    Slot *slot = chunk ? add_slot(builder, vectors.count, error) : NULL;
    if (!slot) {
        deallocate(chunk);
        return false;
    }
    chunk_prepare(chunk);
    cache_keep(&slot->chunk, &chunk->shared);
    builder->rowids.count = builder->floats.count = 0;
    return true;
}

static bool add_row(void *context, int64_t rowid, const float *vector, Error *error) {
    Builder *builder = context;
    int dim = index_dim(builder->index);
    if (!array_reserve(&builder->floats, (size_t)dim, error)) return false;
    float *row = builder->floats.items + builder->floats.count;
    if (!to_code_space(builder->index->metric, row, vector, dim)) return true;
    builder->floats.count += (size_t)dim;
    return array_push(&builder->rowids, rowid, error) &&
           (builder->rowids.count < CHUNK_ROWS || finish_chunk(builder, error));
}

static void add_rows(Builder *builder, Rowids *rowids, Error *error) {
    rowids_sort(rowids);
    for (size_t i = 0; i < rowids->count && !failed(error) && !builder->too_large; i++) {
        const float *vector = source_read(builder->index->vectors, rowids->items[i], error);
        if (vector) add_row(builder, rowids->items[i], vector, error);
    }
}

/* Small chunks at the end are merged as the digits of a binary counter carry. That keeps them few,
 * while a one-row write has only a few rows to read again on average. */
static void extend(Builder *builder, const Snapshot *older, Rowids *changed, Error *error) {
    size_t kept = older->count;
    for (; kept > 0; kept--) {
        const Chunk *last = cache_get(&older->slots[kept - 1].chunk);
        if (last->rows >= CHUNK_ROWS || last->rows > changed->count) break;
        array_append(changed, last->rowids, last->rows, error);
    }
    for (size_t i = 0; i < kept; i++) {
        Slot *slot = add_slot(builder, older->slots[i].entry.rows, error);
        if (slot) cache_share(&slot->chunk, older->slots[i].chunk);
    }
    add_rows(builder, changed, error);
}

/* Takes over the builder's chunks, and frees it. */
static Snapshot *finish(Builder *builder, Error *error) {
    bool complete = !failed(error) && !builder->too_large && finish_chunk(builder, error);
    Snapshot *snapshot = complete ? cache_new_snapshot(builder->slots.count, error) : NULL;
    for (size_t i = 0; i < builder->slots.count; i++) {
        const Slot *slot = &builder->slots.items[i];
        if (snapshot) {
            snapshot->slots[i] = *slot;
            snapshot->rows += slot->entry.rows;
        } else {
            cache_release_object(slot->chunk);
        }
    }
    array_free(&builder->slots);
    array_free(&builder->rowids);
    array_free(&builder->floats);
    array_free(&builder->centroid);
    return snapshot;
}

static size_t entries_since(int64_t number, const Backlog *backlog) {
    return (size_t)backlog->last.number - (size_t)number;
}

/* NULL if the log does not lead from the older snapshot to the present, or on failure. */
static Snapshot *catch_up(Index *index, const Snapshot *older, const Backlog *backlog,
                          Error *error) {
    VectorSource *source = index->vectors;
    size_t most_rows = 2 * older->first_rows + FREE_GROWTH;
    Rowids changed = {0};
    Snapshot *snapshot = NULL;
    if (source->methods->changed_since &&
        older->rows + entries_since(older->log_number, backlog) <= most_rows &&
        source->methods->changed_since(source, (LogMark){older->log_number, older->stamp}, &changed,
                                       error)) {
        Builder builder = {.index = index};
        extend(&builder, older, &changed, error);
        snapshot = finish(&builder, error);
    }
    if (snapshot) {
        snapshot->whole = older->whole;
        snapshot->first_rows = older->first_rows;
    }
    array_free(&changed);
    return snapshot;
}

/* Reading all the rows in order is quicker than looking up half of them. */
static Snapshot *start_afresh(Index *index, const Backlog *backlog, size_t stored_rows,
                              Error *error) {
    VectorSource *source = index->vectors;
    size_t logged = entries_since(backlog->first.number, backlog);
    bool whole = backlog->kind != BACKLOG_LOGGED || logged > stored_rows / 2;
    Builder builder = {.index = index, .whole = whole};
    Rowids changed = {0};
    if (whole)
        source_each(source, add_row, &builder, error);
    else if (source->methods->changed_since(source, backlog->first, &changed, error))
        add_rows(&builder, &changed, error);
    array_free(&changed);
    Snapshot *snapshot = finish(&builder, error);
    if (snapshot) {
        snapshot->whole = whole;
        snapshot->first_rows = snapshot->rows;
    }
    return snapshot;
}

Snapshot *pending_acquire(Index *index, const State *state, const Backlog *backlog,
                          size_t stored_rows, Error *error) {
    CacheKey key = index_cache_key(index, state, true);
    Snapshot *latest = cache_find(&key, backlog->last.stamp), *snapshot = NULL;
    if (latest && (latest->whole || backlog->kind == BACKLOG_LOGGED)) {
        if (latest->stamp == backlog->last.stamp && latest->log_number == backlog->last.number)
            return latest;
        snapshot = catch_up(index, latest, backlog, error);
    }
    cache_release(latest);
    if (!snapshot && !failed(error)) snapshot = start_afresh(index, backlog, stored_rows, error);
    if (!snapshot) return NULL;
    snapshot->stamp = backlog->last.stamp;
    snapshot->log_number = backlog->last.number;
    if (!cache_make_room(0) || cache_publish(&key, snapshot, error)) return snapshot;
    cache_release(snapshot);
    return NULL;
}

static int compare_by_rowid(const void *a, const void *b) {
    return compare_rowids(&((const Hit *)a)->rowid, &((const Hit *)b)->rowid);
}

bool pending_verify(Index *index, const float *query, double threshold, Hits *candidates,
                    Error *error) {
    Hit *hits = candidates->items;
    size_t kept = 0;
    if (candidates->count) qsort(hits, candidates->count, sizeof *hits, compare_by_rowid);
    for (size_t i = 0; i < candidates->count && !failed(error); i++) {
        if (kept && hits[kept - 1].rowid == hits[i].rowid) continue;
        const float *vector = source_read(index->vectors, hits[i].rowid, error);
        if (!vector) continue;
        double measure = metric_measure(index->metric, vector, query, index_dim(index));
        hits[i].distance = metric_distance(index->metric, measure);
        if (hits[i].distance <= threshold) hits[kept++] = hits[i];
    }
    candidates->count = kept;
    return !failed(error);
}
