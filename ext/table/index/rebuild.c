#include "table/index/rebuild.h"

#include "codes/space.h"
#include "table/index/calibrate.h"
#include "table/index/flat.h"
#include "table/index/lists.h"

/* Whether the router and the longest list would stay within the limit on the length of a value. */
static bool lists_fit(const Index *index, size_t rows) {
    size_t target = lists_target_size(rows);
    return index_most_chunk_rows(index) >= MAX(4 * rows / target, OVERGROWN * target);
}

/* An index keeps its lists until it has shrunk to half the size that first called for them, so that
 * a table near that size is not rebuilt again and again. */
bool index_deserves_lists(const Index *index, const State *state, size_t rows, bool has_lists) {
    return state->recall < 1 && metric_has_lists(index->metric) && lists_fit(index, rows) &&
           lists_are_worthwhile(index_dim(index), has_lists ? 2 * rows : rows);
}

typedef struct {
    const Index *index;
    Rowids rowids;
} RowsToCode;

static bool note_row(void *context, int64_t rowid, const float *vector, Error *error) {
    RowsToCode *rows = context;
    const Index *index = rows->index;
    return source_check(index->vectors, rowid, vector, error) &&
           (!has_distance(index->metric, vector, index_dim(index)) ||
            array_push(&rows->rowids, rowid, error));
}

static bool build(Index *index, const State *state, const Rowids *rowids, Progress *progress,
                  Error *error) {
    if (!index_deserves_lists(index, state, rowids->count, false))
        return flat_store(index, rowids, progress, error) && state_note_write(index->state, error);
    return lists_build(index, rowids, progress, error) &&
           calibrate(index, CALIBRATION_SAMPLES, progress, error);
}

/* Every vector is read before any code is dropped, so a damaged one changes nothing. */
bool index_rebuild(Index *index, ProgressMode mode, Error *error) {
    Progress progress = host_progress(shadows_db(&index->shadows), "indexing", mode);
    RowsToCode rows = {.index = index};
    State state;
    if (state_read(index->state, &state, error) &&
        source_each(index->vectors, note_row, &rows, error) &&
        index_define(index, DEFINE_AFRESH, error) &&
        state_write_calibration(index->state, index->number, NULL, error) &&
        build(index, &state, &rows.rowids, &progress, error))
        progress.fraction = 1;
    array_free(&rows.rowids);
    progress_finish(&progress);
    return !failed(error);
}
