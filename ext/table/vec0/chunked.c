/* A chunk is one blob of often a megabyte or more, whose pages SQLite can only follow from the
 * first. So reranking reads whole chunks into the cache, and a pass over the rows keeps each open.
 */
#include "table/vec0/chunked.h"

#include "kernel/arithmetic.h"
#include "table/query/snapshot.h"
#include "table/schema/declaration.h"
#include "table/vec0/layout.h"

enum { OPEN_CHUNKS = 1024 };

/* A row, and where its vector is. */
typedef struct {
    int64_t rowid, chunk;
    uint64_t offset;
} Place;

static const Owner *owner_of(const ChunkedVectors *vectors) {
    return vectors->index->shadows.owner;
}

static size_t stored_size(const ChunkedVectors *vectors) {
    return elements_size(vectors->source.element, vectors->source.dim);
}

/* Reading from the file */

static sqlite3_stmt *select_places(const ChunkedVectors *vectors, const char *ending,
                                   Error *error) {
    const Owner *owner = owner_of(vectors);
    return host_prepare(owner->db, error,
                        "SELECT rowid, chunk_id, chunk_offset FROM \"%w\".\"%w_%srowids\" %s",
                        owner->schema, owner->name, layout_prefix(vectors->retired), ending);
}

/* An insert that failed can leave a row without a slot. */
static bool read_place(sqlite3_stmt *row, Place *place) {
    bool has_slot = sqlite3_column_type(row, 1) != SQLITE_NULL;
    *place = (Place){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                     (uint64_t)sqlite3_column_int64(row, 2)};
    return has_slot;
}

static sqlite3_stmt *select_chunks(const ChunkedVectors *vectors, const char *column,
                                   const char *ending, Error *error) {
    const Owner *owner = owner_of(vectors);
    return host_prepare(owner->db, error, "SELECT %s FROM \"%w\".\"%w_vector_chunks%02d\" %s",
                        column, owner->schema, owner->name, vectors->index->number, ending);
}

static bool fail_lost(Place place, Error *error) {
    return fail_damaged_row(place.rowid, "has lost its vector", error);
}

/* The column called rowid is not the table's real one, which a dump does not keep. */
static sqlite3_blob *open_chunk(ChunkedVectors *vectors, Place place, Error *error) {
    const Owner *owner = owner_of(vectors);
    if (!vectors->chunk_query)
        vectors->chunk_query = select_chunks(vectors, "_rowid_",
                                             "WHERE rowid = ? AND typeof(vectors) = 'blob'", error);
    int64_t row = 0;
    if (!vectors->chunk_query ||
        !value_bind(vectors->chunk_query, 1, INTEGER(place.chunk), error) ||
        !sql_integer(vectors->chunk_query, &row, error))
        fail_lost(place, error);
    char *table = sqlite3_mprintf("%s_vector_chunks%02d", owner->name, vectors->index->number);
    sqlite3_blob *blob = NULL;
    if (!failed(error) && (table || fail_memory(error)))
        host_ok(owner->db,
                sqlite3_blob_open(owner->db, owner->schema, table, "vectors", row, 0, &blob),
                error);
    sqlite3_free(table);
    return blob;
}

/* Makes room for the vector, if it lies within a chunk of so many bytes. */
static void *make_room(ChunkedVectors *vectors, Place place, size_t chunk_size, Error *error) {
    if (place.offset >= chunk_size / stored_size(vectors)) fail_lost(place, error);
    vectors->bytes.size = 0;
    return !failed(error) && array_reserve(&vectors->floats, (size_t)vectors->source.dim, error)
               ? buffer_extend(&vectors->bytes, stored_size(vectors), error)
               : NULL;
}

static const float *unpack(ChunkedVectors *vectors) {
    return elements_unpack(vectors->source.element, vectors->floats.items, vectors->bytes.bytes,
                           vectors->source.dim);
}

static const float *read_blob(ChunkedVectors *vectors, sqlite3_blob *blob, Place place,
                              Error *error) {
    size_t size = stored_size(vectors);
    void *bytes = blob ? make_room(vectors, place, (size_t)sqlite3_blob_bytes(blob), error) : NULL;
    if (!bytes) return NULL;
    int code = sqlite3_blob_read(blob, bytes, (int)size, (int)(place.offset * size));
    return host_ok(owner_of(vectors)->db, code, error) ? unpack(vectors) : NULL;
}

bool chunked_each(ChunkedVectors *vectors, VectorVisitor *visit, void *context, Error *error) {
    struct OpenChunk {
        int64_t id;
        sqlite3_blob *blob;
    } *chunks = allocate(OPEN_CHUNKS, sizeof *chunks, error); /* by the remainder of the id */
    sqlite3_stmt *rows = select_places(vectors, "ORDER BY rowid", error);
    while (chunks && host_step(rows, error)) {
        Place place;
        bool has_slot = read_place(rows, &place);
        struct OpenChunk *open = &chunks[(uint64_t)place.chunk % OPEN_CHUNKS];
        if (has_slot && (!open->blob || open->id != place.chunk)) {
            sqlite3_blob_close(open->blob);
            *open = (struct OpenChunk){place.chunk, open_chunk(vectors, place, error)};
        }
        const float *vector = has_slot ? read_blob(vectors, open->blob, place, error) : NULL;
        if (failed(error) || !visit(context, place.rowid, vector, error)) break;
    }
    for (size_t i = 0; chunks && i < OPEN_CHUNKS; i++) sqlite3_blob_close(chunks[i].blob);
    deallocate(chunks);
    sqlite3_finalize(rows);
    return !failed(error);
}

/* Reading from the cache, where the chunks hang from a snapshot of their own */

typedef struct {
    Shared shared;
    uint8_t bytes[];
} CachedChunk;

static CacheKey key_of(const ChunkedVectors *vectors) {
    CacheKey key = index_cache_key(vectors->index, &vectors->index->state->fixed, false);
    key.index += MAX_VECTOR_COLUMNS;
    return key;
}

void chunked_forget(const ChunkedVectors *vectors) {
    CacheKey key = key_of(vectors);
    cache_forget(&key);
}

/* With the stamp 0, it lists no chunks, and only shows that the column has been searched.
 * Each entry has the stamp too, or it would inherit an older snapshot's chunk of that id. */
static void publish_snapshot(ChunkedVectors *vectors, int64_t stamp, Error *error) {
    Rowids ids = {0};
    sqlite3_stmt *rows = stamp ? select_chunks(vectors, "rowid", "", error) : NULL;
    if (rows) sql_integers(rows, &ids, error);
    sqlite3_finalize(rows);
    rowids_sort(&ids);
    Snapshot *snapshot = failed(error) ? NULL : cache_new_snapshot(ids.count, error);
    if (snapshot) {
        for (size_t i = 0; i < ids.count; i++)
            snapshot->slots[i].entry = (ChunkEntry){.id = ids.items[i], .stamp = stamp};
        snapshot->stamp = stamp;
        CacheKey key = key_of(vectors);
        cache_publish(&key, snapshot, error);
    }
    cache_release(snapshot);
    array_free(&ids);
}

/* Codes are worth far more than these, so half of the cache is left to them. */
static const CachedChunk *keep_chunk(ChunkedVectors *vectors, sqlite3_blob *blob, Cached *place,
                                     Error *error) {
    int size = sqlite3_blob_bytes(blob);
    size_t memory = sizeof(CachedChunk) + (size_t)size;
    if (cache_bytes() + memory > ((size_t)cache_limit_mb() << 20) / 2 || !cache_make_room(memory))
        return NULL;
    CachedChunk *chunk = allocate_lasting(1, memory, error);
    if (!chunk ||
        !host_ok(owner_of(vectors)->db, sqlite3_blob_read(blob, chunk->bytes, size, 0), error)) {
        deallocate(chunk);
        return NULL;
    }
    chunk->shared.memory = memory;
    return cache_keep(place, &chunk->shared);
}

/* `kept` is where the cache has the chunk or may keep it, or NULL. */
static const float *read_at(ChunkedVectors *vectors, Place place, Cached *kept, Error *error) {
    const CachedChunk *chunk = kept ? cache_get(kept) : NULL;
    if (!chunk) {
        sqlite3_blob *blob = open_chunk(vectors, place, error);
        if (blob && kept) chunk = keep_chunk(vectors, blob, kept, error);
        const float *vector = chunk ? NULL : read_blob(vectors, blob, place, error);
        sqlite3_blob_close(blob);
        if (!chunk) return vector;
    }
    void *bytes = make_room(vectors, place, chunk->shared.memory - sizeof *chunk, error);
    if (!bytes) return NULL;
    memcpy(bytes, chunk->bytes + place.offset * stored_size(vectors), stored_size(vectors));
    return unpack(vectors);
}

/* The source */

static bool find_place(ChunkedVectors *vectors, int64_t rowid, Place *place, Error *error) {
    if (!vectors->slot_query)
        vectors->slot_query = select_places(vectors, "WHERE rowid = ?", error);
    sqlite3_stmt *row = vectors->slot_query;
    bool found = row && value_bind(row, 1, INTEGER(rowid), error) && host_step(row, error) &&
                 read_place(row, place);
    sqlite3_reset(row);
    return found;
}

static const float *read_one(VectorSource *source, int64_t rowid, Error *error) {
    ChunkedVectors *vectors = (ChunkedVectors *)source;
    Place place;
    if (!find_place(vectors, rowid, &place, error)) return NULL;
    int64_t stamp = fingerprint_if_known(vectors->fingerprint, error);
    CacheKey key = key_of(vectors);
    Snapshot *snapshot = stamp ? cache_find(&key, stamp) : NULL;
    size_t at = snapshot ? snapshot_find(snapshot, place.chunk) : 0;
    bool listed = snapshot && snapshot->stamp == stamp && at < snapshot->count;
    const float *vector =
        read_at(vectors, place, listed ? &snapshot->slots[at].chunk : NULL, error);
    cache_release(snapshot);
    return vector;
}

typedef struct {
    int dim;
    VectorVisitor *visit;
    void *context;
} Visit;

static bool visit_if_usable(void *context, int64_t rowid, const float *vector, Error *error) {
    const Visit *visit = context;
    return !vector || vector_find_nonfinite(vector, visit->dim) >= 0 ||
           visit->visit(visit->context, rowid, vector, error);
}

static bool read_each(VectorSource *source, VectorVisitor *visit, void *context, Error *error) {
    return chunked_each((ChunkedVectors *)source, visit_if_usable,
                        &(Visit){source->dim, visit, context}, error);
}

/* Making codes costs several passes over the vectors. A process may never search again, and a table
 * may change after every search, so the first search, and the first after a change, makes none. */
static bool read_backlog(VectorSource *source, int64_t epoch, Backlog *backlog, Error *error) {
    (void)epoch;
    ChunkedVectors *vectors = (ChunkedVectors *)source;
    CacheKey key = key_of(vectors);
    Snapshot *seen = cache_find(&key, 0);
    int64_t stamp = seen ? fingerprint_find(vectors->fingerprint, error) : 0;
    if (seen && seen->stamp != stamp) {
        cache_release(seen);
        seen = cache_find(&key, stamp);
    }
    if (!failed(error) && (!seen || seen->stamp != stamp)) publish_snapshot(vectors, stamp, error);
    bool steady = seen && (seen->stamp == stamp || seen->stamp == 0);
    *backlog = (Backlog){steady ? BACKLOG_ALL : BACKLOG_UNKNOWN, .last.stamp = stamp};
    cache_release(seen);
    return !failed(error);
}

void chunked_init(ChunkedVectors *vectors, const Index *index, Fingerprint *fingerprint,
                  bool retired) {
    static const SourceMethods METHODS = {read_one, read_each, .backlog = read_backlog};
    *vectors = (ChunkedVectors){*index->vectors, index, fingerprint, .retired = retired};
    vectors->source.methods = &METHODS;
}

void chunked_free(ChunkedVectors *vectors) {
    sqlite3_finalize(vectors->slot_query);
    sqlite3_finalize(vectors->chunk_query);
    buffer_free(&vectors->bytes);
    array_free(&vectors->floats);
}
