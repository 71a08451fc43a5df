#include "table/erase.h"

#include "search/exposure.h"
#include "search/rowset.h"
#include "table/changes.h"
#include "table/lists.h"
#include "table/state.h"

typedef struct {
    Table *table;
    Buffer removed; /* rowids */
    Exposure exposure;
} Eraser;

/* No code has a negative norm, so that marks a row as done. */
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

/* Whether the row had a code to erase. */
static bool visit_row(Eraser *eraser, Chunk *chunk, size_t row, bool sealed, Error *error) {
    if (!rowids_have(&eraser->removed, chunk->rowids[row])) {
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
    if (visit_row(eraser, row, 0, false, error)) changes_overwrite(eraser->table, id, row, error);
}

/* Returns whether the centre must go too, in which case the sealed codes are left to that. */
static bool erase_codes(Table *table, const ChunkEntry *entry, Error *error) {
    Eraser eraser = {.table = table};
    Chunk *sealed = chunks_load_sealed(table, entry, true, error);
    bool changed = false, exposed = false;
    if (sealed && exposure_init(&eraser.exposure, sealed->dim, error) &&
        changes_each(table, entry, &eraser.removed, visit_addition, &eraser, error)) {
        for (size_t row = 0; row < sealed->rows; row++)
            changed |= visit_row(&eraser, sealed, row, true, error);
        exposed = !failed(error) && exposure_is_high(&eraser.exposure, sealed->centre);
    }
    if (changed && !exposed) chunks_store_codes(table, entry->id, sealed, error);
    exposure_free(&eraser.exposure);
    buffer_free(&eraser.removed);
    deallocate(sealed);
    return exposed;
}

/* An empty list stays until upkeep drops it, as it may be the last. */
static bool code_again(Table *table, const ChunkEntry *entry, Error *error) {
    if (entry->rows == 0 && !is_list(entry)) return chunks_drop(table, entry->id, error);
    return chunk_seal(table, entry, error);
}

/* Damage is met before anything is overwritten. It must not stop the commit: 'rebuild' erases such
 * a chunk, but only after the writes that replace any damaged vectors. */
bool erase_removed_rows(Table *table, Error *error) {
    bool any_recoded = false, list_recoded = false;
    rowids_sort(&table->unerased);
    for (size_t i = 0; i < BUFFER_COUNT(int64_t, &table->unerased) && !failed(error); i++) {
        ChunkEntry entry;
        if (directory_find(table, BUFFER_ITEMS(int64_t, &table->unerased)[i], &entry, error) &&
            entry.changes && (entry.rows == 0 || erase_codes(table, &entry, error)) &&
            code_again(table, &entry, error)) {
            any_recoded = true;
            list_recoded |= is_list(&entry);
        }
        if (error->kind == ERROR_CORRUPT) error_clear(error);
    }
    if (failed(error) || !any_recoded) return !failed(error);
    return (list_recoded ? lists_publish : state_note_write)(table, error);
}
