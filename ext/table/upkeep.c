#include "table/upkeep.h"

#include "base/random.h"
#include "kernel/arithmetic.h"
#include "search/rowset.h"
#include "table/calibrate.h"
#include "table/lists.h"
#include "table/loose.h"
#include "table/state.h"
#include "table/vectors.h"

enum {
    FEWEST_CHANGES = 16,
    BASE_BUDGET = 4096,   /* rows that any commit may rewrite, */
    BUDGET_PER_WRITE = 8, /* and more for each of its own writes */
    STEP_ROWS = 8192,     /* loose rows that join the lists before those are split again */
    OVERGROWN = 8,        /* times the target size of a list */
    TURNOVER = 4,         /* the calibration is renewed as one row in this many changes */
};

static size_t removed_rows(const ChunkEntry *entry) {
    return (entry->changes + entry->sealed - entry->rows) / 2;
}

/* A list is stored again when new rows may have moved its centre, or made it too long. */
static bool is_worn(const ChunkEntry *entry) {
    size_t wear = is_list(entry) ? entry->changes : removed_rows(entry);
    return (wear >= FEWEST_CHANGES && 4 * wear > entry->sealed) ||
           (is_list(entry) && entry->rows == 0);
}

void upkeep_notice(Table *table, const ChunkEntry *entry) {
    bool just_sealed = entry->changes == 0;
    table->upkeep_due |= is_worn(entry) || (just_sealed && table->recall < 1);
}

/* Whether the router and the longest list would stay within the limit on the length of a value. */
static bool index_fits(const Table *table, size_t rows) {
    size_t target = lists_target_size(rows);
    return chunks_most_rows(table) >= MAX(4 * rows / target, OVERGROWN * target);
}

/* An index stays until the table is half the size at which it came. */
static bool deserves_index(const Table *table, const State *state, size_t rows, bool has_index) {
    return state->recall < 1 && index_fits(table, rows) &&
           lists_are_worthwhile(table->declaration.dim, has_index ? 2 * rows : rows);
}

/* From nothing */

typedef struct {
    const Table *table;
    Buffer rowids;
} Census;

static bool note_if_coded(void *context, int64_t rowid, const float *vector, Error *error) {
    Census *census = context;
    const Declaration *declaration = &census->table->declaration;
    if (!vectors_check(census->table, rowid, vector, error)) return false;
    return (declaration->metric == METRIC_COSINE && vector_norm(vector, declaration->dim) == 0) ||
           rowids_add(&census->rowids, rowid, error);
}

/* Every vector is read before any code is dropped, so a damaged one changes nothing. */
static bool rebuild(Table *table, ProgressMode mode, Error *error) {
    Progress progress = host_progress(table->db, "indexing", mode);
    Census census = {.table = table};
    State state;
    if (state_read(table, &state, error) && vectors_each(table, note_if_coded, &census, error) &&
        chunks_define(table, DEFINE_AFRESH, error) && state_write_calibration(table, NULL, error)) {
        bool indexed = deserves_index(table, &state, BUFFER_COUNT(int64_t, &census.rowids), false);
        if ((indexed ? lists_build : loose_store)(table, &census.rowids, &progress, error) &&
            state_note_write(table, error) &&
            calibrate(table, indexed ? CALIBRATION_SAMPLES : 0, &progress, error))
            state_note_optimized(table, error);
    }
    buffer_free(&census.rowids);
    progress.fraction = failed(error) ? progress.fraction : 1;
    progress_finish(&progress);
    return !failed(error);
}

bool upkeep_rebuild(Table *table, Error *error) {
    return rebuild(table, PROGRESS_AUTO, error);
}

/* Step by step */

typedef struct {
    Table *table;
    Buffer directory;
    size_t rows, loose_rows, lists;
    size_t budget; /* rows that may still be rewritten */
    size_t churn;  /* rows that have come or gone since the index last saw them */
    bool renewed;  /* some list has a new centre */
} Upkeep;

#define FOR_EACH_CHUNK(entry, upkeep)                                                              \
    for (const ChunkEntry *entry = BUFFER_ITEMS(ChunkEntry, &(upkeep)->directory),                 \
                          *end = entry + BUFFER_COUNT(ChunkEntry, &(upkeep)->directory);           \
         entry < end; entry++)

static bool survey(Upkeep *upkeep, Error *error) {
    upkeep->directory.size = upkeep->rows = upkeep->loose_rows = upkeep->lists = 0;
    if (!buffer_reserve(&upkeep->directory, 1, error) ||
        !directory_read(upkeep->table, &upkeep->directory, error))
        return false;
    FOR_EACH_CHUNK(entry, upkeep) {
        upkeep->rows += entry->rows;
        upkeep->lists += is_list(entry);
        if (!is_list(entry)) upkeep->loose_rows += entry->rows;
    }
    return true;
}

/* Drops a chunk, and adds its rows to those that need a new one. */
static bool dissolve(Upkeep *upkeep, const ChunkEntry *entry, Buffer *rowids, Error *error) {
    upkeep->budget -= MIN(upkeep->budget, entry->rows);
    return chunk_list_rows(upkeep->table, entry, rowids, error) &&
           chunks_drop(upkeep->table, entry->id, error);
}

static bool repack_loose(Upkeep *upkeep, Error *error) {
    Buffer rowids = {0};
    FOR_EACH_CHUNK(entry, upkeep) {
        bool wasteful = is_worn(entry) || entry->rows < LOOSE_ROWS / 2;
        if (wasteful && upkeep->budget && !dissolve(upkeep, entry, &rowids, error)) break;
    }
    if (!failed(error)) loose_store(upkeep->table, &rowids, NULL, error);
    buffer_free(&rowids);
    return !failed(error);
}

static bool add_homeless(Buffer *unsettled, const Buffer *rowids, Error *error) {
    for (size_t i = 0; i < BUFFER_COUNT(int64_t, rowids); i++)
        buffer_append(unsettled, &(Move){BUFFER_ITEMS(int64_t, rowids)[i], 0}, sizeof(Move), error);
    return !failed(error);
}

/* If the rows make several lists, their new centres may leave them nearer to another list's. */
static bool store_again(Upkeep *upkeep, const Buffer *rowids, Buffer *unsettled, Error *error) {
    size_t count = BUFFER_COUNT(int64_t, rowids);
    Buffer moves = {0};
    if (lists_store(upkeep->table, BUFFER_ITEMS(int64_t, rowids), count,
                    lists_target_size(upkeep->rows), &moves, error)) {
        const Move *first = BUFFER_ITEMS(Move, &moves);
        if (count && first->home != first[count - 1].home)
            buffer_append(unsettled, moves.bytes, moves.size, error);
    }
    return moves_apply(upkeep->table, &moves, error);
}

static bool absorb_loose(Upkeep *upkeep, Error *error) {
    Buffer rowids = {0}, unsettled = {0}, outliers = {0}, moves = {0};
    FOR_EACH_CHUNK(entry, upkeep) {
        bool room = upkeep->budget && BUFFER_COUNT(int64_t, &rowids) < STEP_ROWS;
        if (!is_list(entry) && room && !dissolve(upkeep, entry, &rowids, error)) break;
    }
    upkeep->churn += BUFFER_COUNT(int64_t, &rowids);
    if (add_homeless(&unsettled, &rowids, error) &&
        lists_settle(upkeep->table, &unsettled, &outliers, error))
        lists_store(upkeep->table, BUFFER_ITEMS(int64_t, &outliers),
                    BUFFER_COUNT(int64_t, &outliers), lists_target_size(upkeep->rows), &moves,
                    error);
    upkeep->renewed |= outliers.size > 0;
    buffer_free(&rowids);
    buffer_free(&unsettled);
    buffer_free(&outliers);
    return moves_apply(upkeep->table, &moves, error);
}

/* A list that has dwindled gives its rows away. */
static bool renew_list(Upkeep *upkeep, const ChunkEntry *entry, Buffer *unsettled, Error *error) {
    bool dwindled = entry->rows < lists_target_size(upkeep->rows) / 4 && upkeep->lists > 1;
    upkeep->lists -= dwindled;
    upkeep->churn += removed_rows(entry);
    upkeep->renewed = true;
    Buffer rowids = {0};
    bool ok = dissolve(upkeep, entry, &rowids, error) &&
              (dwindled ? add_homeless(unsettled, &rowids, error)
                        : store_again(upkeep, &rowids, unsettled, error));
    buffer_free(&rowids);
    return ok;
}

static bool renew_lists(Upkeep *upkeep, Error *error) {
    Buffer unsettled = {0};
    FOR_EACH_CHUNK(entry, upkeep) {
        bool room = upkeep->budget || entry->changes > STEP_ROWS;
        /* Erasing may store a list again, which hides its wear but does not split it. */
        bool overgrown = entry->rows > OVERGROWN * lists_target_size(upkeep->rows);
        if (is_list(entry) && (is_worn(entry) || overgrown) && room &&
            !renew_list(upkeep, entry, &unsettled, error))
            break;
    }
    if (!failed(error)) lists_settle(upkeep->table, &unsettled, NULL, error);
    buffer_free(&unsettled);
    return !failed(error);
}

/* A share of a sample is taken that often, by chance. New centres always get one, as a check. */
static size_t samples_due(const Upkeep *upkeep) {
    Random random = {upkeep->rows * 31 + upkeep->churn};
    size_t earned =
        upkeep->churn * CALIBRATION_SAMPLES * TURNOVER + random_next(&random) % upkeep->rows;
    return MIN(MAX(earned / upkeep->rows, upkeep->renewed), CALIBRATION_SAMPLES);
}

static bool maintain_index(Upkeep *upkeep, Error *error) {
    do {
        if (!absorb_loose(upkeep, error) || !survey(upkeep, error) || !renew_lists(upkeep, error) ||
            !survey(upkeep, error))
            return false;
    } while (upkeep->budget && upkeep->loose_rows);
    return (upkeep->renewed ? lists_publish : state_note_write)(upkeep->table, error) &&
           calibrate(upkeep->table, samples_due(upkeep), NULL, error);
}

static bool maintain(Upkeep *upkeep, const State *state, Error *error) {
    Table *table = upkeep->table;
    bool indexed = deserves_index(table, state, upkeep->rows, upkeep->lists > 0);
    /* Row for row, building afresh is several times quicker, and gives better lists. */
    bool mostly_new = indexed && 3 * table->writes > upkeep->rows;
    if (indexed != (upkeep->lists > 0) || mostly_new) return rebuild(table, PROGRESS_OFF, error);
    if (indexed) return maintain_index(upkeep, error);
    bool worn = false;
    FOR_EACH_CHUNK(entry, upkeep) worn |= is_worn(entry);
    return !worn || (repack_loose(upkeep, error) && state_note_write(table, error));
}

/* Format 1 kept the codes of deleted rows, exact means as centres, and a calibration of another
 * kind. A damaged vector stops the rebuild before it changes anything, and must not stop the write,
 * which may be the one that mends another. */
static bool finish_upgrade(Table *table, Error *error) {
    int64_t changes = sqlite3_total_changes64(table->db);
    if (!rebuild(table, PROGRESS_OFF, error) && error->kind == ERROR_CORRUPT &&
        sqlite3_total_changes64(table->db) == changes)
        error_clear(error);
    return !failed(error);
}

bool upkeep_at_commit(Table *table, const State *state, Error *error) {
    bool due = table->upkeep_due;
    table->upkeep_due = false;
    if (table->upgraded && !state->optimized) return finish_upgrade(table, error);
    if (!due) return true;
    Upkeep upkeep = {table, .budget = BASE_BUDGET + BUDGET_PER_WRITE * table->writes};
    bool ok = survey(&upkeep, error) && maintain(&upkeep, state, error);
    buffer_free(&upkeep.directory);
    return ok;
}
