#include "table/lists.h"

#include "base/parallel.h"
#include "base/random.h"
#include "kernel/kernel.h"
#include "search/centres.h"
#include "search/copies.h"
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
    OUTLIER_SPREADS = 4,
    LONGEST_LIST = 4, /* times the target size */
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

/* Stores the rows that have a label, cut evenly if they are too many for one list. */
static bool store_labelled(Table *table, const Batch *batch, const uint32_t *labels, uint32_t label,
                           size_t target_size, Buffer *moves, Error *error) {
    Matrix rows = batch_matrix(table, batch);
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) count += labels[i] == label;
    if (count == 0) return true;
    size_t size = divide_up(count, divide_up(count, LONGEST_LIST * target_size));
    Batch part = {0};
    for (size_t i = 0; i < rows.count && !failed(error); i++) {
        if (labels[i] != label) continue;
        rowids_add(&part.rowids, batch_rowids(batch)[i], error);
        buffer_append(&part.floats, matrix_row(rows, i), (size_t)rows.dim * sizeof(float), error);
        if (failed(error) || (--count > 0 && batch_count(&part) < size)) continue;
        store_list(table, &part, moves, error);
        batch_clear(&part);
    }
    batch_free(&part);
    return !failed(error);
}

/* Clusters the rows into about one part for each `target_size` of them, and returns the number of
 * labels. A vector with enough copies to fill a list gets a label of its own. */
static size_t label_parts(Matrix rows, size_t target_size, uint64_t seed, uint32_t *labels,
                          Error *error) {
    Distinct distinct;
    size_t parts = 0;
    if (distinct_init(&distinct, rows, target_size, error)) {
        KMeans options = {.iterations = SPLIT_ITERATIONS, .seeding = SEEDING_RANDOM, .seed = seed};
        options.threads = parallel_threads();
        parts = options.k =
            MIN(MAX((distinct.rare_rows + target_size / 3) / target_size, 1), distinct.rare.count);
        float *centres = allocate(parts * (size_t)rows.dim, sizeof *centres, error);
        uint32_t *clusters = allocate(distinct.rare.count, sizeof *clusters, error);
        if (!failed(error) && parts > 1) kmeans(distinct.rare, options, centres, clusters, error);
        for (size_t row = 0; !failed(error) && row < rows.count; row++) {
            size_t number = distinct.numbers[row], rare = distinct.rare.count;
            labels[row] = number < rare ? clusters[number] : (uint32_t)(parts + number - rare);
        }
        parts += distinct.frequent;
        deallocate(centres);
        deallocate(clusters);
    }
    distinct_free(&distinct);
    return parts;
}

static bool split(Table *table, const Batch *batch, size_t target_size, Buffer *moves,
                  Error *error) {
    Matrix rows = batch_matrix(table, batch);
    uint32_t *labels = allocate(rows.count, sizeof *labels, error);
    size_t parts =
        labels ? label_parts(rows, target_size, (uint64_t)batch_rowids(batch)[0], labels, error)
               : 0;
    for (uint32_t label = 0; label < parts && !failed(error); label++)
        store_labelled(table, batch, labels, label, target_size, moves, error);
    deallocate(labels);
    return !failed(error);
}

bool lists_store(Table *table, const int64_t *rowids, size_t count, size_t target_size,
                 Buffer *moves, Error *error) {
    Batch batch = {0};
    for (size_t first = 0, size; first < count && !failed(error); first += size) {
        size = MIN(count - first, batch_capacity(table));
        if (!batch_load(table, &batch, rowids + first, size, error)) break;
        if (size + target_size / 3 >= 2 * target_size)
            split(table, &batch, target_size, moves, error);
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
    float median_spread;
} Layout;

static bool layout_read(Layout *layout, Table *table, Error *error) {
    *layout = (Layout){0};
    if (!chunks_list_centres(table, &layout->ids, &layout->floats, &layout->spreads, error))
        return false;
    layout->centres = (Matrix){BUFFER_ITEMS(float, &layout->floats),
                               BUFFER_COUNT(int64_t, &layout->ids), table->declaration.dim};
    layout->median_spread =
        median_spread(BUFFER_ITEMS(float, &layout->spreads), layout->centres.count);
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
    Chunk *router = layout_read(&layout, table, error)
                        ? router_encode(layout.centres, BUFFER_ITEMS(float, &layout.spreads), error)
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

/* Lists of copies share one centre, and their rows must not all move to the first of them. */
static int64_t choose_list(const Layout *layout, Move from, size_t nearest, const float *vector) {
    Matrix centres = layout->centres;
    const int64_t *ids = BUFFER_ITEMS(int64_t, &layout->ids);
    size_t own = count_below(ids, centres.count, sizeof *ids, from.home);
    bool stays = own < centres.count && own != nearest && ids[own] == from.home &&
                 kernels.measure->squared_l2(vector, matrix_row(centres, own), centres.dim) <=
                     kernels.measure->squared_l2(vector, matrix_row(centres, nearest), centres.dim);
    return stays ? from.home : ids[nearest];
}

/* In a list, such a row could not be found by its centre, and would drag that away from the rest.
 */
static bool is_outlier(const Layout *layout, size_t nearest, const float *vector) {
    Matrix centres = layout->centres;
    double spread = MAX(BUFFER_ITEMS(float, &layout->spreads)[nearest], layout->median_spread);
    return sqrt(kernels.measure->squared_l2(vector, matrix_row(centres, nearest), centres.dim)) >
           OUTLIER_SPREADS * spread;
}

bool lists_settle(Table *table, const Buffer *rows, Buffer *outliers, Error *error) {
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
        const float *vector = matrix_row(batch_matrix(table, &sorter.batch), at);
        if (outliers && is_outlier(&layout, sorter.labels[at], vector))
            rowids_add(outliers, from[i].rowid, error);
        else
            move_row(table, from[i], choose_list(&layout, from[i], sorter.labels[at], vector),
                     vector, error);
    }
    sorter_free(&sorter);
    layout_free(&layout);
    buffer_free(&rowids);
    return !failed(error);
}

/* Building from nothing */

/* Every so many rows are an even sample, even of a table that was filled cluster by cluster. */
static bool load_sample(Table *table, const Buffer *rowids, size_t lists, Batch *sample,
                        Error *error) {
    size_t count = BUFFER_COUNT(int64_t, rowids);
    size_t affordable = SAMPLE_BYTES / sizeof(float) / (size_t)table->declaration.dim;
    size_t samples = MIN(MAX(MIN(lists * SAMPLES_PER_LIST, affordable), lists), count);
    int64_t *chosen = allocate(samples, sizeof *chosen, error);
    Random random = {count};
    for (size_t i = 0; chosen && i < samples; i++)
        chosen[i] =
            BUFFER_ITEMS(int64_t, rowids)[(i * count + random_next(&random) % count) / samples];
    bool ok = chosen && batch_load(table, sample, chosen, samples, error);
    deallocate(chosen);
    return ok;
}

/* Copies would waste centres, so k-means sees each vector once, and they get fewer centres in
 * proportion. Returns the number of centres, which is at most `lists`. */
static size_t train_centres(Table *table, const Buffer *rowids, size_t lists, float *centres,
                            Progress *progress, Error *error) {
    Batch sample = {0};
    Distinct distinct = {0};
    KMeans options = {.iterations = TRAINING_ITERATIONS,
                      .seeding = SEEDING_RANDOM,
                      .seed = BUFFER_COUNT(int64_t, rowids),
                      .threads = parallel_threads(),
                      .progress = progress};
    if (load_sample(table, rowids, lists, &sample, error) &&
        distinct_init(&distinct, batch_matrix(table, &sample), SIZE_MAX, error)) {
        options.k = divide_up(lists * distinct.rare.count, batch_count(&sample));
        uint32_t *labels = allocate(distinct.rare.count, sizeof *labels, error);
        if (labels) kmeans(distinct.rare, options, centres, labels, error);
        deallocate(labels);
    }
    distinct_free(&distinct);
    batch_free(&sample);
    return failed(error) ? 0 : options.k;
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
    lists = centres && members ? train_centres(table, rowids, lists, centres, progress, error) : 0;
    if (lists)
        gather_members(table, rowids, (Matrix){centres, lists, dim}, members, progress, error);
    for (size_t i = 0; i < lists; i++) {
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
