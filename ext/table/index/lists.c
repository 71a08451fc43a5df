#include "table/index/lists.h"

#include "base/parallel.h"
#include "base/random.h"
#include "cluster/centroids.h"
#include "cluster/distinct.h"
#include "cluster/kmeans.h"
#include "codes/rowset.h"
#include "kernel/kernel.h"
#include "table/index/batch.h"
#include "table/store/centres.h"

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
    return rows >= FEWEST_INDEXED_ROWS &&
           chunk_first_part_size(shape_of_codes(dim), rows) >= FEWEST_INDEXED_BYTES;
}

/* Ranking the centroids and scanning the lists should take about as long as each other. */
size_t lists_target_size(size_t table_rows) {
    return MAX((size_t)(sqrt((double)table_rows) / 4), SMALLEST_TARGET);
}

static bool store_list(Index *index, const Batch *batch, Placements *placements, Error *error) {
    int64_t id;
    return batch->rowids.count == 0 || (chunks_unused_id(&index->shadows, true, &id, error) &&
                                        batch_store(index, batch, id, placements, error));
}

/* Stores the rows that have a label, cut evenly if they are too many for one list. */
static bool store_labelled(Index *index, const Batch *batch, const uint32_t *labels, uint32_t label,
                           size_t target_size, Placements *placements, Error *error) {
    Matrix rows = batch_matrix(index, batch);
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) count += labels[i] == label;
    if (count == 0) return true;
    size_t size = divide_up(count, divide_up(count, LONGEST_LIST * target_size));
    Batch part = {0};
    for (size_t i = 0; i < rows.count && !failed(error); i++) {
        if (labels[i] != label) continue;
        array_push(&part.rowids, batch->rowids.items[i], error);
        array_append(&part.floats, matrix_row(rows, i), (size_t)rows.dim, error);
        if (failed(error) || (--count > 0 && part.rowids.count < size)) continue;
        store_list(index, &part, placements, error);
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
        float *centroids = allocate(parts * (size_t)rows.dim, sizeof *centroids, error);
        uint32_t *clusters = allocate(distinct.rare.count, sizeof *clusters, error);
        if (!failed(error) && parts > 1) kmeans(distinct.rare, options, centroids, clusters, error);
        for (size_t row = 0; !failed(error) && row < rows.count; row++) {
            size_t number = distinct.numbers[row], rare = distinct.rare.count;
            labels[row] = number < rare ? clusters[number] : (uint32_t)(parts + number - rare);
        }
        parts += distinct.frequent;
        deallocate(centroids);
        deallocate(clusters);
    }
    distinct_free(&distinct);
    return parts;
}

static bool split(Index *index, const Batch *batch, size_t target_size, Placements *placements,
                  Error *error) {
    Matrix rows = batch_matrix(index, batch);
    uint32_t *labels = allocate(rows.count, sizeof *labels, error);
    size_t parts =
        labels ? label_parts(rows, target_size, (uint64_t)batch->rowids.items[0], labels, error)
               : 0;
    for (uint32_t label = 0; label < parts && !failed(error); label++)
        store_labelled(index, batch, labels, label, target_size, placements, error);
    deallocate(labels);
    return !failed(error);
}

bool lists_store(Index *index, const int64_t *rowids, size_t count, size_t target_size,
                 Placements *placements, Error *error) {
    Batch batch = {0};
    for (size_t first = 0, size; first < count && !failed(error); first += size) {
        size = MIN(count - first, batch_capacity(index));
        if (!batch_load(index, &batch, rowids + first, size, error)) break;
        if (size + target_size / 3 >= 2 * target_size)
            split(index, &batch, target_size, placements, error);
        else
            store_list(index, &batch, placements, error);
    }
    batch_free(&batch);
    return !failed(error);
}

/* Assigning rows to centroids */

typedef struct {
    Centroids centroids;
    Batch batch;
    uint32_t *labels; /* of the batch */
} Assigner;

static bool assigner_init(Assigner *assigner, const Index *index, Matrix centroids, Error *error) {
    *assigner = (Assigner){.labels = allocate(batch_capacity(index), sizeof(uint32_t), error)};
    return assigner->labels && centroids_prepare(&assigner->centroids, centroids, error);
}

/* Loads and labels as many of the rows as a batch holds. */
static bool assigner_label(Assigner *assigner, Index *index, const Rowids *rowids, size_t first,
                           Progress *progress, Error *error) {
    size_t count = MIN(rowids->count - first, batch_capacity(index));
    return batch_load(index, &assigner->batch, rowids->items + first, count, error) &&
           centroids_assign(&assigner->centroids, batch_matrix(index, &assigner->batch),
                            assigner->labels, parallel_threads(), progress, error);
}

static void assigner_free(Assigner *assigner) {
    centroids_free(&assigner->centroids);
    batch_free(&assigner->batch);
    deallocate(assigner->labels);
}

static bool move_row(Indexer *indexer, Placement from, int64_t to, const float *vector,
                     Error *error) {
    Index *index = indexer->index;
    ChunkEntry entry;
    if (from.chunk == to) return true;
    if (from.chunk && chunks_find(&index->shadows, from.chunk, &entry, error))
        indexer_remove_code(indexer, &entry, from.rowid, error);
    return (chunks_find(&index->shadows, to, &entry, error) &&
            indexer_add_code(indexer, &entry, from.rowid, vector, error)) ||
           fail_damaged(error, "a centroid but no chunk", to);
}

/* Lists of copies share one centroid, and their rows must not all move to the first of them. */
static int64_t choose_list(const ListCentroids *lists, Placement from, size_t nearest,
                           const float *vector) {
    Matrix centroids = lists->matrix;
    const int64_t *ids = lists->ids.items;
    size_t own = count_below(ids, centroids.count, sizeof *ids, from.chunk);
    bool stays =
        own < centroids.count && own != nearest && ids[own] == from.chunk &&
        kernels.measure->squared_l2(vector, matrix_row(centroids, own), centroids.dim) <=
            kernels.measure->squared_l2(vector, matrix_row(centroids, nearest), centroids.dim);
    return stays ? from.chunk : ids[nearest];
}

/* Whether a row is far from even its nearest centroid. In that list, routing would not find it, and
 * it would drag the centroid away from the other rows. */
static bool is_outlier(const ListCentroids *lists, size_t nearest, float typical_spread,
                       const float *vector) {
    Matrix centroids = lists->matrix;
    double spread = MAX(lists->spreads.items[nearest], typical_spread);
    return sqrt(kernels.measure->squared_l2(vector, matrix_row(centroids, nearest),
                                            centroids.dim)) > OUTLIER_SPREADS * spread;
}

bool lists_assign(Indexer *indexer, const Placements *rows, Rowids *outliers, Error *error) {
    Index *index = indexer->index;
    const Placement *from = rows->items;
    size_t count = rows->count;
    if (count == 0) return true;
    Rowids rowids = {0};
    ListCentroids lists;
    Assigner assigner = {0};
    for (size_t i = 0; i < count; i++) array_push(&rowids, from[i].rowid, error);
    if (centres_read_lists(&index->shadows, index_dim(index), &lists, error))
        assigner_init(&assigner, index, lists.matrix, error);
    float typical_spread = median_spread(lists.spreads.items, lists.spreads.count);
    for (size_t i = 0; i < count && !failed(error); i++) {
        size_t at = i % batch_capacity(index);
        if (at == 0 && !assigner_label(&assigner, index, &rowids, i, NULL, error)) break;
        const float *vector = matrix_row(batch_matrix(index, &assigner.batch), at);
        if (outliers && is_outlier(&lists, assigner.labels[at], typical_spread, vector))
            array_push(outliers, from[i].rowid, error);
        else
            move_row(indexer, from[i], choose_list(&lists, from[i], assigner.labels[at], vector),
                     vector, error);
    }
    assigner_free(&assigner);
    list_centroids_free(&lists);
    array_free(&rowids);
    return !failed(error);
}

/* Building from nothing */

/* Loads the sample for k-means: one random row from each of many equal stretches of rowids. That is
 * fair even to a table that was filled cluster by cluster. */
static bool load_sample(Index *index, const Rowids *rowids, size_t lists, Batch *sample,
                        Error *error) {
    size_t count = rowids->count;
    size_t affordable = SAMPLE_BYTES / sizeof(float) / (size_t)index_dim(index);
    size_t samples = MIN(MAX(MIN(lists * SAMPLES_PER_LIST, affordable), lists), count);
    int64_t *chosen = allocate(samples, sizeof *chosen, error);
    Random random = {count};
    for (size_t i = 0; chosen && i < samples; i++)
        chosen[i] = rowids->items[(i * count + random_next(&random) % count) / samples];
    bool ok = chosen && batch_load(index, sample, chosen, samples, error);
    deallocate(chosen);
    return ok;
}

/* Runs k-means on a sample, and returns the number of centroids, which is at most `lists`.
 * Duplicates would waste centroids, so k-means sees each vector once, and k shrinks in
 * proportion. */
static size_t train_centroids(Index *index, const Rowids *rowids, size_t lists, float *centroids,
                              Progress *progress, Error *error) {
    Batch sample = {0};
    Distinct distinct = {0};
    KMeans options = {.iterations = TRAINING_ITERATIONS,
                      .seeding = SEEDING_RANDOM,
                      .seed = rowids->count,
                      .threads = parallel_threads(),
                      .progress = progress};
    if (load_sample(index, rowids, lists, &sample, error) &&
        distinct_init(&distinct, batch_matrix(index, &sample), SIZE_MAX, error)) {
        options.k = divide_up(lists * distinct.rare.count, sample.rowids.count);
        uint32_t *labels = allocate(distinct.rare.count, sizeof *labels, error);
        if (labels) kmeans(distinct.rare, options, centroids, labels, error);
        deallocate(labels);
    }
    distinct_free(&distinct);
    batch_free(&sample);
    return failed(error) ? 0 : options.k;
}

static bool gather_members(Index *index, const Rowids *rowids, Matrix centroids, Rowids *members,
                           Progress *progress, Error *error) {
    size_t count = rowids->count;
    Assigner assigner;
    assigner_init(&assigner, index, centroids, error);
    for (size_t first = 0; first < count && !failed(error); first += batch_capacity(index)) {
        if (!assigner_label(&assigner, index, rowids, first, progress, error)) break;
        for (size_t i = 0; i < assigner.batch.rowids.count; i++)
            array_push(&members[assigner.labels[i]], assigner.batch.rowids.items[i], error);
        progress_advance(progress, 0.2 + 0.4 * (double)first / (double)count, error);
    }
    assigner_free(&assigner);
    return !failed(error);
}

bool lists_build(Index *index, const Rowids *rowids, Progress *progress, Error *error) {
    size_t count = rowids->count, target = lists_target_size(count);
    size_t lists = divide_up(count, target);
    int dim = index_dim(index);
    float *centroids = allocate(lists * (size_t)dim, sizeof *centroids, error);
    Rowids *members = allocate(lists, sizeof *members, error);
    Placements placements = {0};
    lists = centroids && members ? train_centroids(index, rowids, lists, centroids, progress, error)
                                 : 0;
    if (lists)
        gather_members(index, rowids, (Matrix){centroids, lists, dim}, members, progress, error);
    for (size_t i = 0; i < lists; i++) {
        if (!failed(error) &&
            progress_advance(progress, 0.6 + 0.25 * (double)i / (double)lists, error))
            lists_store(index, members[i].items, members[i].count, target, &placements, error);
        array_free(&members[i]);
    }
    deallocate(members);
    deallocate(centroids);
    return homes_set_all(&index->shadows, &placements, error) && index_update_router(index, error);
}
