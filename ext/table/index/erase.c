#include "table/index/erase.h"

#include "codes/exposure.h"
#include "codes/rowset.h"
#include "table/index/batch.h"
#include "table/store/changes.h"
#include "table/store/codes.h"

typedef struct {
    Index *index;
    Rowids removed; /* the rowids whose removal is logged in the chunk */
    Exposure exposure;
} Eraser;

/* An erased code is marked by a negative norm, which no real code has. */
static bool is_erased(const Chunk *chunk, size_t row) {
    return chunk->codes.norms[row] < 0;
}

static void erase_code(Chunk *chunk, size_t row) {
    Codes *codes = &chunk->codes;
    size_t bytes = code_bytes(chunk->dim);
    codes->offsets[row] = codes->steps[row] = 0;
    codes->norms[row] = -1;
    codes->errors[row] = 0;
    memset(codes->coarse + row * bytes, 0, bytes);
    memset(codes->fine + row * bytes, 0, bytes);
}

/* Whether any was set. */
static bool erase_bits(Chunk *chunk, size_t row) {
    uint8_t *bits = chunk_bits(chunk, row), any = 0;
    for (size_t i = 0; i < bit_bytes(chunk->dim); i++) any |= bits[i];
    memset(bits, 0, bit_bytes(chunk->dim));
    return any;
}

/* Whether the row had a code to erase. */
static bool visit_row(Eraser *eraser, Chunk *chunk, size_t row, bool sealed, Error *error) {
    bool removed = rowids_have(&eraser->removed, chunk->rowids[row]);
    if (chunk->bits) return removed && erase_bits(chunk, row);
    if (!removed) {
        exposure_add_remaining(&eraser->exposure, chunk, row, sealed);
        return false;
    }
    if (is_erased(chunk, row)) return false;
    exposure_add_removed(&eraser->exposure, chunk, row, sealed, error);
    erase_code(chunk, row);
    return true;
}

static void visit_addition(void *context, int64_t id, Chunk *row, Error *error) {
    Eraser *eraser = context;
    if (visit_row(eraser, row, 0, false, error))
        changes_overwrite(&eraser->index->shadows, id, row, error);
}

/* Overwrites the codes of a chunk's removed rows. Returns true if the centroid reveals one of them.
 * The sealed codes are then left alone, because the caller quantises the chunk again. */
static bool erase_codes(Index *index, const ChunkEntry *entry, Error *error) {
    Eraser eraser = {.index = index};
    Chunk *sealed = index_load_sealed(index, entry, true, error);
    bool changed = false, exposed = false;
    if (sealed && exposure_init(&eraser.exposure, sealed->dim, error) &&
        changes_each(&index->shadows, entry, chunk_shape(sealed), &eraser.removed, visit_addition,
                     &eraser, error)) {
        for (size_t row = 0; row < sealed->rows; row++)
            changed |= visit_row(&eraser, sealed, row, true, error);
        exposed = !failed(error) && sealed->centroid &&
                  exposure_is_high(&eraser.exposure, sealed->centroid);
    }
    if (changed && !exposed) codes_overwrite(&index->shadows, entry->id, sealed, error);
    exposure_free(&eraser.exposure);
    array_free(&eraser.removed);
    deallocate(sealed);
    return exposed;
}

/* An empty list stays until upkeep drops it, as it may be the last. */
static bool code_again(Index *index, const ChunkEntry *entry, Error *error) {
    if (entry->rows == 0 && !is_list(entry)) return index_drop_chunk(index, entry->id, error);
    return chunk_seal(index, entry, error);
}

/* A damaged chunk is skipped; the damage shows before anything is overwritten. It must not stop the
 * commit, because the user may need to commit new vectors before 'rebuild' can replace it. */
bool erase_removed_rows(Indexer *indexer, Error *error) {
    Index *index = indexer->index;
    bool any_recoded = false, list_recoded = false;
    rowids_sort(&indexer->unerased);
    for (size_t i = 0; i < indexer->unerased.count && !failed(error); i++) {
        ChunkEntry entry;
        if (chunks_find(&index->shadows, indexer->unerased.items[i], &entry, error) &&
            entry.changes && (entry.rows == 0 || erase_codes(index, &entry, error)) &&
            code_again(index, &entry, error)) {
            any_recoded = true;
            list_recoded |= is_list(&entry);
        }
        if (error->kind == ERROR_CORRUPT) error_clear(error);
    }
    if (failed(error) || !any_recoded) return !failed(error);
    return list_recoded ? index_update_router(index, error) : state_note_write(index->state, error);
}
