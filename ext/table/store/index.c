#include "table/store/index.h"

#include "table/store/centres.h"
#include "table/store/changes.h"
#include "table/store/codes.h"
#include "table/store/homes.h"

CacheKey index_cache_key(const Index *index, const State *state, bool pending) {
    const Owner *owner = index->shadows.owner;
    const char *file = sqlite3_db_filename(owner->db, owner->schema);
    bool has_file = file && *file;
    return (CacheKey){.file = has_file ? file : "",
                      .owner = has_file ? NULL : owner,
                      .reader = owner,
                      .identity = state->identity,
                      .pending = pending,
                      .index = index->number,
                      .dim = index_dim(index),
                      .metric = index->metric};
}

bool index_define(Index *index, Defining how, Error *error) {
    Shadows *shadows = &index->shadows;
    return chunks_define(shadows, how, error) && homes_define(shadows, how, error) &&
           centres_define(shadows, how, error) && codes_define(shadows, how, error) &&
           changes_define(shadows, how, error);
}

size_t index_most_chunk_rows(const Index *index) {
    enum { OVERHEAD = 32 }; /* for the checksum and the record's header */
    size_t room = MAX(host_size_limit(shadows_db(&index->shadows)), OVERHEAD) - OVERHEAD;
    return room / chunk_first_part_size(index_shape(index), 1);
}

Chunk *index_load_sealed(Index *index, const ChunkEntry *entry, bool with_fine, Error *error) {
    Chunk *chunk = chunk_new(index_shape(index), entry->sealed, with_fine, error);
    if (chunk &&
        (chunk->bits ||
         centres_read(&index->shadows, entry->id, chunk->dim, chunk->centroid, error)) &&
        codes_read(&index->shadows, entry->id, chunk, error))
        return chunk;
    deallocate(chunk);
    return NULL;
}

Chunk *index_load_chunk(Index *index, const ChunkEntry *entry, bool with_fine, Error *error) {
    Chunk *sealed = index_load_sealed(index, entry, with_fine, error);
    if (!sealed || entry->changes == 0) return sealed;
    Chunk *changed = changes_replay(&index->shadows, entry, sealed, error);
    deallocate(sealed);
    return changed;
}

bool index_list_rows(Index *index, const ChunkEntry *entry, Rowids *rowids, Error *error) {
    Chunk *chunk = index_load_chunk(index, entry, false, error);
    bool ok = chunk && array_append(rowids, chunk->rowids, chunk->rows, error);
    deallocate(chunk);
    return ok;
}

bool index_store_chunk(Index *index, int64_t id, const Chunk *chunk, Error *error) {
    Shadows *shadows = &index->shadows;
    return changes_clear(shadows, id, error) && chunks_put(shadows, id, chunk->rows, error) &&
           (chunk->bits || centres_write(shadows, id, chunk, error)) &&
           codes_write(shadows, id, chunk, error);
}

bool index_drop_chunk(Index *index, int64_t id, Error *error) {
    Shadows *shadows = &index->shadows;
    return changes_clear(shadows, id, error) && chunks_remove(shadows, id, error) &&
           centres_remove(shadows, id, error) && codes_remove(shadows, id, error);
}

static Router *add_centroids(Index *index, const Router *router, Error *error) {
    ListCentroids lists;
    if (centres_read_lists(&index->shadows, index_dim(index), &lists, error) &&
        lists.ids.count != router->lists)
        fail_damaged(error, "the number of its lists' centroids is", (int64_t)lists.ids.count);
    Router *whole = failed(error) ? NULL : router_with_centroids(router, lists.floats.items, error);
    list_centroids_free(&lists);
    return whole;
}

Router *index_load_router(Index *index, size_t lists, Error *error) {
    int dim = index_dim(index);
    Router *router = router_new(dim, lists, false, error), *whole = NULL;
    if (router && centres_read(&index->shadows, ROUTER_ID, dim, router->codes->centroid, error) &&
        codes_read_router(&index->shadows, router, error)) {
        router->median_spread = median_spread(router->spreads, lists);
        if (router_codes_suffice(router)) return router;
        whole = add_centroids(index, router, error);
    }
    deallocate(router);
    return whole;
}

bool index_update_router(Index *index, Error *error) {
    ListCentroids lists;
    Router *router = centres_read_lists(&index->shadows, index_dim(index), &lists, error)
                         ? router_encode(lists.matrix, lists.spreads.items, error)
                         : NULL;
    bool ok = router && centres_write(&index->shadows, ROUTER_ID, router->codes, error) &&
              codes_write_router(&index->shadows, router, error) &&
              state_note_layout(index->state, error);
    deallocate(router);
    list_centroids_free(&lists);
    return ok;
}
