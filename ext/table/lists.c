#include "table/lists.h"

#include "base/parallel.h"
#include "base/random.h"
#include "search/centres.h"
#include "search/kmeans.h"
#include "search/rowset.h"
#include "table/state.h"

#include <math.h>

enum {
    FEWEST_INDEXED_ROWS = 4096,
    FEWEST_INDEXED_BYTES = 2 << 20, /* of codes; scanning fewer is quicker than a query's SQL */
    SMALLEST_TARGET = 48,
    SAMPLES_PER_LIST = 24,
    SAMPLE_BYTES = 256 << 20,
    TRAINING_ITERATIONS = 4,
    SPLIT_ITERATIONS = 6,
};

bool lists_are_worthwhile(int dim, size_t rows) {
    return rows >= FEWEST_INDEXED_ROWS && chunk_first_part_size(dim, rows) >= FEWEST_INDEXED_BYTES;
}

/* Ranking the centres and scanning the lists should take about as long as each other. */
size_t lists_target_size(size_t table_rows) {
    return MAX((size_t)(sqrt((double)table_rows) / 4), SMALLEST_TARGET);
}

static bool store_list(Table *table, const Batch *batch, Buffer *moves, Error *error) {
    int64_t id;
    return batch_count(batch) == 0 || (directory_unused_id(table, true, &id, error) &&
                                       batch_store(table, batch, id, moves, error));
}

static bool store_parts(Table *table, const Batch *batch, const uint32_t *labels, size_t parts,
                        Buffer *moves, Error *error) {
    Matrix rows = batch_matrix(table, batch);
    Batch part = {0};
    for (uint32_t label = 0; label < parts && !failed(error); label++) {
        batch_clear(&part);
        for (size_t i = 0; i < rows.count; i++)
            if (labels[i] == label && rowids_add(&part.rowids, batch_rowids(batch)[i], error))
                buffer_append(&part.floats, matrix_row(rows, i), (size_t)rows.dim * sizeof(float),
                              error);
        if (!failed(error)) store_list(table, &part, moves, error);
    }
    batch_free(&part);
    return !failed(error);
}

static bool split(Table *table, const Batch *batch, size_t parts, Buffer *moves, Error *error) {
    Matrix rows = batch_matrix(table, batch);
    KMeans options = {parts, SPLIT_ITERATIONS, SEEDING_RANDOM, (uint64_t)batch_rowids(batch)[0],
                      .threads = parallel_threads()};
    float *centres = allocate(parts * (size_t)rows.dim, sizeof *centres, error);
    uint32_t *labels = allocate(rows.count, sizeof *labels, error);
    bool ok = centres && labels && kmeans(rows, options, centres, labels, error) &&
              store_parts(table, batch, labels, parts, moves, error);
    free(centres);
    free(labels);
    return ok;
}

bool lists_store(Table *table, const int64_t *rowids, size_t count, size_t target_size,
                 Buffer *moves, Error *error) {
    Batch batch = {0};
    for (size_t first = 0, size; first < count && !failed(error); first += size) {
        size = MIN(count - first, batch_capacity(table));
        size_t parts = (size + target_size / 3) / target_size;
        if (!batch_load(table, &batch, rowids + first, size, error)) break;
        if (parts > 1)
            split(table, &batch, parts, moves, error);
        else
            store_list(table, &batch, moves, error);
    }
    batch_free(&batch);
    return !failed(error);
}

/* The centres of the lists as they are now */

typedef struct {
    Buffer ids, floats, spreads;
    Matrix centres;
} Layout;

static bool layout_read(Layout *layout, Table *table, Error *error) {
    *layout = (Layout){0};
    chunks_list_centres(table, &layout->ids, &layout->floats, &layout->spreads, error);
    layout->centres = (Matrix){BUFFER_ITEMS(float, &layout->floats),
                               BUFFER_COUNT(int64_t, &layout->ids), table->declaration.dim};
    if (layout->centres.count == 0) fail_damaged(error, "the number of its lists' centres is", 0);
    return !failed(error);
}

static void layout_free(Layout *layout) {
    buffer_free(&layout->ids);
    buffer_free(&layout->floats);
    buffer_free(&layout->spreads);
}

bool lists_publish(Table *table, Error *error) {
    Layout layout;
    Router *router = layout_read(&layout, table, error)
                         ? router_new(layout.centres, BUFFER_ITEMS(float, &layout.spreads), error)
                         : NULL;
    bool ok =
        router && chunks_store_router(table, router, error) && state_note_layout(table, error);
    free(router);
    layout_free(&layout);
    return ok;
}

/* Assigning rows to centres */

typedef struct {
    Centres centres;
    Batch batch;
    uint32_t *labels; /* of the batch */
} Sorter;

static bool sorter_init(Sorter *sorter, const Table *table, Matrix centres, Error *error) {
    *sorter = (Sorter){.labels = allocate(batch_capacity(table), sizeof(uint32_t), error)};
    return sorter->labels && centres_prepare(&sorter->centres, centres, error);
}

/* Loads and labels as many of the rows as a batch holds. */
static bool sorter_label(Sorter *sorter, Table *table, const Buffer *rowids, size_t first,
                         Progress *progress, Error *error) {
    size_t count = MIN(BUFFER_COUNT(int64_t, rowids) - first, batch_capacity(table));
    return batch_load(table, &sorter->batch, BUFFER_ITEMS(int64_t, rowids) + first, count, error) &&
           centres_assign(&sorter->centres, batch_matrix(table, &sorter->batch), sorter->labels,
                          parallel_threads(), progress, error);
}

static void sorter_free(Sorter *sorter) {
    centres_free(&sorter->centres);
    batch_free(&sorter->batch);
    free(sorter->labels);
}

static bool move_row(Table *table, Move from, int64_t to, const float *vector, Error *error) {
    ChunkEntry entry;
    if (from.home == to) return true;
    if (from.home && directory_find(table, from.home, &entry, error))
        chunks_remove_row(table, &entry, from.rowid, error);
    return (directory_find(table, to, &entry, error) &&
            chunks_add_row(table, &entry, from.rowid, vector, error)) ||
           fail_damaged(error, "a centre but no chunk", to);
}

bool lists_settle(Table *table, const Buffer *rows, Error *error) {
    const Move *from = BUFFER_ITEMS(Move, rows);
    size_t count = BUFFER_COUNT(Move, rows);
    if (count == 0) return true;
    Buffer rowids = {0};
    Layout layout;
    Sorter sorter = {0};
    for (size_t i = 0; i < count; i++) rowids_add(&rowids, from[i].rowid, error);
    if (layout_read(&layout, table, error)) sorter_init(&sorter, table, layout.centres, error);
    for (size_t i = 0; i < count && !failed(error); i++) {
        size_t at = i % batch_capacity(table);
        if (at == 0 && !sorter_label(&sorter, table, &rowids, i, NULL, error)) break;
        move_row(table, from[i], BUFFER_ITEMS(int64_t, &layout.ids)[sorter.labels[at]],
                 matrix_row(batch_matrix(table, &sorter.batch), at), error);
    }
    sorter_free(&sorter);
    layout_free(&layout);
    buffer_free(&rowids);
    return !failed(error);
}

/* Building from nothing */

/* Every so many rows are an even sample, even of a table that was filled cluster by cluster. */
static bool train_centres(Table *table, const Buffer *rowids, size_t lists, float *centres,
                          Progress *progress, Error *error) {
    size_t count = BUFFER_COUNT(int64_t, rowids);
    size_t affordable = SAMPLE_BYTES / sizeof(float) / (size_t)table->declaration.dim;
    size_t samples = MIN(MAX(MIN(lists * SAMPLES_PER_LIST, affordable), lists), count);
    int64_t *chosen = allocate(samples, sizeof *chosen, error);
    uint32_t *labels = allocate(samples, sizeof *labels, error);
    Random random = {count};
    for (size_t i = 0; chosen && i < samples; i++)
        chosen[i] =
            BUFFER_ITEMS(int64_t, rowids)[(i * count + random_next(&random) % count) / samples];
    Batch batch = {0};
    KMeans options = {.k = lists,
                      .iterations = TRAINING_ITERATIONS,
                      .seeding = SEEDING_RANDOM,
                      .seed = count,
                      .threads = parallel_threads(),
                      .progress = progress};
    bool ok = chosen && labels && batch_load(table, &batch, chosen, samples, error) &&
              kmeans(batch_matrix(table, &batch), options, centres, labels, error);
    batch_free(&batch);
    free(chosen);
    free(labels);
    return ok;
}

static bool gather_members(Table *table, const Buffer *rowids, Matrix centres, Buffer *members,
                           Progress *progress, Error *error) {
    size_t count = BUFFER_COUNT(int64_t, rowids);
    Sorter sorter;
    sorter_init(&sorter, table, centres, error);
    for (size_t first = 0; first < count && !failed(error); first += batch_capacity(table)) {
        if (!sorter_label(&sorter, table, rowids, first, progress, error)) break;
        for (size_t i = 0; i < batch_count(&sorter.batch); i++)
            rowids_add(&members[sorter.labels[i]], batch_rowids(&sorter.batch)[i], error);
        progress_advance(progress, 0.2 + 0.4 * (double)first / (double)count, error);
    }
    sorter_free(&sorter);
    return !failed(error);
}

bool lists_build(Table *table, const Buffer *rowids, Progress *progress, Error *error) {
    size_t count = BUFFER_COUNT(int64_t, rowids), target = lists_target_size(count);
    size_t lists = divide_up(count, target);
    int dim = table->declaration.dim;
    float *centres = allocate(lists * (size_t)dim, sizeof *centres, error);
    Buffer *members = allocate(lists, sizeof *members, error), moves = {0};
    if (centres && members && train_centres(table, rowids, lists, centres, progress, error))
        gather_members(table, rowids, (Matrix){centres, lists, dim}, members, progress, error);
    for (size_t i = 0; members && i < lists; i++) {
        if (!failed(error) &&
            progress_advance(progress, 0.6 + 0.25 * (double)i / (double)lists, error))
            lists_store(table, BUFFER_ITEMS(int64_t, &members[i]),
                        BUFFER_COUNT(int64_t, &members[i]), target, &moves, error);
        buffer_free(&members[i]);
    }
    free(members);
    free(centres);
    return moves_apply(table, &moves, error) && lists_publish(table, error);
}
