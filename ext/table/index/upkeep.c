#include "table/index/upkeep.h"

#include "base/random.h"
#include "table/index/calibrate.h"
#include "table/index/flat.h"
#include "table/index/lists.h"
#include "table/index/rebuild.h"

enum {
    FEWEST_CHANGES = 16,
    BASE_BUDGET = 4096,   /* rows that any commit may rewrite, */
    BUDGET_PER_WRITE = 8, /* and more for each of its own writes */
    STEP_ROWS = 8192, /* at most this many flat rows join the lists between two rounds of splits */
    TURNOVER = 4, /* the calibration is renewed by the time that one row in this many has changed */
};

static size_t removed_rows(const ChunkEntry *entry) {
    return (entry->changes + entry->sealed - entry->rows) / 2;
}

/* A list is stored again when new rows may have moved its centroid, or made it too long. */
static bool needs_rewrite(const ChunkEntry *entry) {
    size_t changes = is_list(entry) ? entry->changes : removed_rows(entry);
    return (changes >= FEWEST_CHANGES && 4 * changes > entry->sealed) ||
           (is_list(entry) && entry->rows == 0);
}

bool upkeep_add_row(Indexer *indexer, int64_t rowid, const float *vector, Error *error) {
    if (!flat_add(indexer, rowid, vector, error)) return false;
    bool just_sealed = indexer->tail.changes == 0;
    indexer->upkeep_due |= needs_rewrite(&indexer->tail) || (just_sealed && indexer->wants_lists);
    return true;
}

bool upkeep_remove_row(Indexer *indexer, Placement row, Error *error) {
    ChunkEntry entry;
    if (!chunks_find(&indexer->index->shadows, row.chunk, &entry, error))
        return fail_damaged(error, "no chunk holds the code of rowid", row.rowid);
    if (!indexer_remove_code(indexer, &entry, row.rowid, error)) return false;
    indexer->upkeep_due |= needs_rewrite(&entry);
    return true;
}

typedef struct {
    Indexer *indexer;
    Index *index;
    ChunkEntries directory;
    size_t rows, flat_rows, lists;
    size_t budget; /* rows that may still be rewritten */
    size_t churn;  /* rows that have joined or left the lists */
    bool renewed;  /* some list has a new centroid */
} Upkeep;

#define FOR_EACH_CHUNK(entry, upkeep)                                                              \
    for (const ChunkEntry *entry = (upkeep)->directory.items,                                      \
                          *end = entry + (upkeep)->directory.count;                                \
         entry < end; entry++)

static bool read_directory(Upkeep *upkeep, Error *error) {
    upkeep->directory.count = upkeep->rows = upkeep->flat_rows = upkeep->lists = 0;
    if (!array_reserve(&upkeep->directory, 1, error) ||
        !chunks_read(&upkeep->index->shadows, &upkeep->directory, error))
        return false;
    FOR_EACH_CHUNK(entry, upkeep) {
        upkeep->rows += entry->rows;
        upkeep->lists += is_list(entry);
        if (!is_list(entry)) upkeep->flat_rows += entry->rows;
    }
    return true;
}

/* Drops a chunk, and adds its rows to those that need a new one. */
static bool take_apart(Upkeep *upkeep, const ChunkEntry *entry, Rowids *rowids, Error *error) {
    upkeep->budget -= MIN(upkeep->budget, entry->rows);
    return index_list_rows(upkeep->index, entry, rowids, error) &&
           index_drop_chunk(upkeep->index, entry->id, error);
}

static bool repack_flat(Upkeep *upkeep, Error *error) {
    Rowids rowids = {0};
    FOR_EACH_CHUNK(entry, upkeep) {
        bool wasteful = needs_rewrite(entry) || entry->rows < FLAT_ROWS / 2;
        if (wasteful && upkeep->budget && !take_apart(upkeep, entry, &rowids, error)) break;
    }
    if (!failed(error)) flat_store(upkeep->index, &rowids, NULL, error);
    array_free(&rowids);
    return !failed(error);
}

static bool add_unassigned(Placements *unassigned, const Rowids *rowids, Error *error) {
    for (size_t i = 0; i < rowids->count; i++)
        array_push(unassigned, ((Placement){rowids->items[i], 0}), error);
    return !failed(error);
}

/* Stores a dropped list's rows as one new list or several. After a split, a row may be nearer to
 * another list's centroid, so the rows are then added to `unassigned` to be assigned again. */
static bool store_again(Upkeep *upkeep, const Rowids *rowids, Placements *unassigned,
                        Error *error) {
    size_t count = rowids->count;
    Placements placements = {0};
    if (lists_store(upkeep->index, rowids->items, count, lists_target_size(upkeep->rows),
                    &placements, error)) {
        const Placement *first = placements.items;
        if (count && first->chunk != first[count - 1].chunk)
            array_append(unassigned, placements.items, placements.count, error);
    }
    return homes_set_all(&upkeep->index->shadows, &placements, error);
}

static bool absorb_flat(Upkeep *upkeep, Error *error) {
    Rowids rowids = {0}, outliers = {0};
    Placements unassigned = {0}, placements = {0};
    FOR_EACH_CHUNK(entry, upkeep) {
        bool room = upkeep->budget && rowids.count < STEP_ROWS;
        if (!is_list(entry) && room && !take_apart(upkeep, entry, &rowids, error)) break;
    }
    upkeep->churn += rowids.count;
    if (add_unassigned(&unassigned, &rowids, error) &&
        lists_assign(upkeep->indexer, &unassigned, &outliers, error))
        lists_store(upkeep->index, outliers.items, outliers.count, lists_target_size(upkeep->rows),
                    &placements, error);
    upkeep->renewed |= outliers.count > 0;
    array_free(&rowids);
    array_free(&unassigned);
    array_free(&outliers);
    return homes_set_all(&upkeep->index->shadows, &placements, error);
}

/* A list that has become too small gives its rows to the others. */
static bool renew_list(Upkeep *upkeep, const ChunkEntry *entry, Placements *unassigned,
                       Error *error) {
    bool too_small = entry->rows < lists_target_size(upkeep->rows) / 4 && upkeep->lists > 1;
    upkeep->lists -= too_small;
    upkeep->churn += removed_rows(entry);
    upkeep->renewed = true;
    Rowids rowids = {0};
    bool ok = take_apart(upkeep, entry, &rowids, error) &&
              (too_small ? add_unassigned(unassigned, &rowids, error)
                         : store_again(upkeep, &rowids, unassigned, error));
    array_free(&rowids);
    return ok;
}

static bool renew_lists(Upkeep *upkeep, Error *error) {
    Placements unassigned = {0};
    FOR_EACH_CHUNK(entry, upkeep) {
        bool room = upkeep->budget || entry->changes > STEP_ROWS;
        /* Erasing may store a list again, which clears its changes but does not split it. */
        bool overgrown = entry->rows > OVERGROWN * lists_target_size(upkeep->rows);
        if (is_list(entry) && (needs_rewrite(entry) || overgrown) && room &&
            !renew_list(upkeep, entry, &unassigned, error))
            break;
    }
    if (!failed(error)) lists_assign(upkeep->indexer, &unassigned, NULL, error);
    array_free(&unassigned);
    return !failed(error);
}

/* How many calibration samples to take: a number in proportion to the rows that have joined or left
 * the lists, rounded at random. It is at least one if any centroid is new. */
static size_t samples_due(const Upkeep *upkeep) {
    Random random = {upkeep->rows * 31 + upkeep->churn};
    size_t earned =
        upkeep->churn * CALIBRATION_SAMPLES * TURNOVER + random_next(&random) % upkeep->rows;
    return MIN(MAX(earned / upkeep->rows, upkeep->renewed), CALIBRATION_SAMPLES);
}

static bool maintain_lists(Upkeep *upkeep, Error *error) {
    do {
        if (!absorb_flat(upkeep, error) || !read_directory(upkeep, error) ||
            !renew_lists(upkeep, error) || !read_directory(upkeep, error))
            return false;
    } while (upkeep->budget && upkeep->flat_rows);
    return (upkeep->renewed ? index_update_router(upkeep->index, error)
                            : state_note_write(upkeep->index->state, error)) &&
           calibrate(upkeep->index, samples_due(upkeep), NULL, error);
}

static bool maintain_flat(Upkeep *upkeep, Error *error) {
    bool due = false;
    FOR_EACH_CHUNK(entry, upkeep) due |= needs_rewrite(entry);
    return !due || (repack_flat(upkeep, error) && state_note_write(upkeep->index->state, error));
}

/* Row for row, building afresh is several times quicker than upkeep, and gives better lists. */
static bool needs_rebuild(const Upkeep *upkeep, const State *state) {
    bool has_lists = upkeep->lists > 0;
    bool deserves = index_deserves_lists(upkeep->index, state, upkeep->rows, has_lists);
    return deserves != has_lists || (deserves && 3 * upkeep->indexer->writes > upkeep->rows);
}

bool upkeep_at_commit(Indexer *indexer, const State *state, bool *rebuilt, Error *error) {
    if (!indexer->upkeep_due) return true;
    indexer->upkeep_due = false;
    Upkeep upkeep = {indexer, indexer->index,
                     .budget = BASE_BUDGET + BUDGET_PER_WRITE * indexer->writes};
    if (read_directory(&upkeep, error)) {
        *rebuilt = needs_rebuild(&upkeep, state);
        if (*rebuilt)
            index_rebuild(indexer->index, PROGRESS_OFF, error);
        else
            (upkeep.lists ? maintain_lists : maintain_flat)(&upkeep, error);
    }
    array_free(&upkeep.directory);
    return !failed(error);
}
