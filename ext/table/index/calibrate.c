/* Each sample is a row of the table, used as a query. An exact search gives its true neighbours.
 * The approximate search that users get then runs under a trace, and is judged by the rows that it
 * returns. A flaw anywhere in it therefore shows as a miss, and costs speed instead of recall. */
#include "table/index/calibrate.h"

#include "base/checksum.h"
#include "base/random.h"
#include "kernel/kernel.h"
#include "table/query/search.h"
#include "table/query/snapshot.h"
#include "table/store/homes.h"

#include <math.h>

enum {
    DEEP_SAMPLE_EVERY = 8,    /* only one sample in so many is measured to the greatest depth, */
    FEWEST_DEEP_ROWS = 32768, /* and only in a table this large */
    SPARE_NEIGHBOURS = 12,    /* found beyond the depth, in case some turn out to be near copies */
    SAMPLES_PER_SURPRISE = 4,
    MOST_SURPRISES = 8,
};

/* Among ordinary neighbours, the distance seldom grows by this factor from one to the next. A
 * larger step therefore marks the end of the sample's near copies. */
static const double LEAP = 1.2;

/* A sample is a surprise if the settings for this recall miss its nearest neighbour, or half of
 * the nearest ten. */
static const double SURPRISE_RECALL = 0.95;

/* A query and its true neighbours, which are the rows beyond `floor`. */
typedef struct {
    int64_t rowid;
    double floor; /* or -infinity, to leave out only the row itself */
    size_t depth, count;
    Hit hits[GREATEST_DEPTH];
    size_t lists[GREATEST_DEPTH]; /* the slot of each one's chunk */
} Truth;

/* The effort that each true neighbour in a band took, greatest first. */
typedef struct {
    size_t count;
    float efforts[GREATEST_DEPTH];
} Outcome;

typedef struct {
    Index *index;
    State state;
    View view;
    Snapshot *snapshot;        /* its base */
    const Calibration *before; /* as it was stored */
    Search *exact, *approximate;
    ProbeTrace trace;
    Random random;
    Truth truth;
    Outcome outcomes[PRUNING_LEVELS][CALIBRATION_BANDS];
    Calibration calibration;
} Calibrator;

static bool pick_row(Calibrator *calibrator, int64_t *rowid, Error *error) {
    const Slot *slot = calibrator->snapshot->slots;
    size_t row = random_next(&calibrator->random) % calibrator->snapshot->rows;
    for (; row >= slot->entry.rows; slot++) row -= slot->entry.rows;
    Rowids rowids = {0};
    bool ok = index_list_rows(calibrator->index, &slot->entry, &rowids, error);
    if (ok) *rowid = rowids.items[row];
    array_free(&rowids);
    return ok;
}

/* With `k` at SIZE_MAX, the search can be read on past the depth. */
static bool begin_search(Calibrator *calibrator, Search *search, size_t k, Error *error) {
    const Truth *truth = &calibrator->truth;
    const float *vector = source_read(calibrator->index->vectors, truth->rowid, error);
    if (!vector) return fail_damaged(error, "a code but no vector for rowid", truth->rowid);
    Query query = query_unbounded();
    query.k = k;
    query.limit_hint = truth->depth + SPARE_NEIGHBOURS;
    array_append(&query.vector, vector, (size_t)index_dim(calibrator->index), error);
    if (truth->floor > -INFINITY) query.distance.lower = nextafter(truth->floor, INFINITY);
    if (truth->floor == -INFINITY || metric_uses_dot(calibrator->index->metric))
        array_push(&query.excluded, truth->rowid, error);
    search_begin(search, &calibrator->state, query, (Condition){0});
    search_restart(search);
    return !failed(error);
}

/* The true neighbours */

/* Reads the true neighbours from the exact search, starting at `rank`. */
static bool read_truth(Calibrator *calibrator, size_t rank, Error *error) {
    Truth *truth = &calibrator->truth;
    for (truth->count = 0; truth->count < truth->depth; truth->count++) {
        Hit *hit = &truth->hits[truth->count];
        int64_t chunk_id;
        if (!search_hit(calibrator->exact, rank++, hit, error)) break;
        if (!homes_find(&calibrator->index->shadows, hit->rowid, &chunk_id, error))
            return fail_damaged(error, "no chunk holds the code of rowid", hit->rowid);
        truth->lists[truth->count] = snapshot_find(calibrator->snapshot, chunk_id);
    }
    return !failed(error);
}

static bool find_truth(Calibrator *calibrator, Error *error) {
    return begin_search(calibrator, calibrator->exact, SIZE_MAX, error) &&
           read_truth(calibrator, 0, error);
}

/* The Euclidean distance between the sample and a neighbour, as codes see them. */
static double separation(Calibrator *calibrator, const Hit *hit, Error *error) {
    Index *index = calibrator->index;
    if (!metric_uses_dot(index->metric)) return to_code_distance(index->metric, hit->distance);
    const float *vector = source_read(calibrator->index->vectors, hit->rowid, error);
    const float *query = calibrator->exact->query.vector.items;
    return vector ? sqrt(kernels.measure->squared_l2(vector, query, index_dim(index))) : 0;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* How many neighbours there are up to the last near copy of the sample. Near copies are the rows
 * before the last leap in separation; or all, if they are exact copies. */
static size_t count_near_copies(Calibrator *calibrator, Error *error) {
    const Truth *truth = &calibrator->truth;
    size_t count = MIN(truth->count, MIDDLE_DEPTH);
    double separations[MIDDLE_DEPTH], sorted[MIDDLE_DEPTH];
    for (size_t i = 0; i < count; i++)
        sorted[i] = separations[i] = separation(calibrator, &truth->hits[i], error);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    double radius = to_code_distance(calibrator->index->metric, 0) * LEAP;
    for (size_t i = 1; i < count; i++)
        if (sorted[i] > LEAP * sorted[i - 1]) radius = sorted[i - 1];
    while (count > 0 && separations[count - 1] > radius) count--;
    return count;
}

/* Replaces the true neighbours with those beyond the sample's near copies, to imitate a query that
 * has none in the table. */
static bool pass_near_copies(Calibrator *calibrator, size_t copies, Error *error) {
    Truth *truth = &calibrator->truth;
    truth->floor = truth->hits[copies - 1].distance;
    if (copies == truth->count || truth->hits[copies].distance == truth->floor)
        return find_truth(calibrator, error);
    truth->floor = (truth->floor + truth->hits[copies].distance) / 2;
    return read_truth(calibrator, copies, error);
}

/* The approximate search */

static bool is_in_list(const Calibrator *calibrator, size_t rank) {
    return calibrator->truth.lists[rank] < calibrator->snapshot->lists;
}

static void await_lists(Calibrator *calibrator, size_t depth) {
    ProbeTrace *trace = &calibrator->trace;
    memset(trace->efforts, 0, calibrator->snapshot->lists * sizeof *trace->efforts);
    trace->awaited = 0;
    for (size_t rank = 0; rank < depth; rank++) {
        if (!is_in_list(calibrator, rank)) continue;
        float *effort = &trace->efforts[calibrator->truth.lists[rank]];
        trace->awaited += *effort == 0;
        *effort = -1;
    }
}

/* Sets the effort at which each true neighbour was returned, which is infinite if it never was. */
static bool try_search(Calibrator *calibrator, size_t depth, int pruning, float *efforts,
                       Error *error) {
    const Truth *truth = &calibrator->truth;
    Search *search = calibrator->approximate;
    size_t count = MIN(depth, truth->count), read = 0;
    await_lists(calibrator, count);
    search->traced_pruning = pruning;
    Hit hit;
    bool more =
        begin_search(calibrator, search, depth, error) && search_hit(search, 0, &hit, error);
    for (size_t rank = 0; rank < count; rank++) {
        bool returned = more && hit.rowid == truth->hits[rank].rowid;
        float effort =
            is_in_list(calibrator, rank) ? calibrator->trace.efforts[truth->lists[rank]] : 0;
        efforts[rank] = returned && effort >= 0 ? effort : INFINITY;
        if (returned) more = search_hit(search, ++read, &hit, error);
    }
    return !failed(error);
}

static int compare_descending(const void *a, const void *b) {
    return (*(const float *)a < *(const float *)b) - (*(const float *)a > *(const float *)b);
}

/* Keeps, rank by rank, the worse of this outcome and the sample's earlier one. A flat row is found
 * at no effort, but soon will be in a list, so it counts only if it was missed. */
static void note_outcome(const Calibrator *calibrator, Band band, const float *efforts,
                         Outcome *outcome) {
    float sorted[GREATEST_DEPTH];
    size_t count = 0;
    for (size_t rank = band.first; rank < MIN(band.end, calibrator->truth.count); rank++)
        if (is_in_list(calibrator, rank) || isinf(efforts[rank])) sorted[count++] = efforts[rank];
    qsort(sorted, count, sizeof *sorted, compare_descending);
    for (size_t i = 0; i < count; i++)
        outcome->efforts[i] = i < outcome->count ? MAX(outcome->efforts[i], sorted[i]) : sorted[i];
    outcome->count = MAX(outcome->count, count);
}

static bool misses_any(const float *efforts, size_t count) {
    while (count > 0 && isfinite(efforts[count - 1])) count--;
    return count > 0;
}

/* If one level of pruning loses no neighbour, a gentler one loses none either. */
static bool try_depth(Calibrator *calibrator, size_t depth, Error *error) {
    float efforts[GREATEST_DEPTH];
    for (int level = 0; level < PRUNING_LEVELS; level++) {
        if ((level == 0 || misses_any(efforts, MIN(depth, calibrator->truth.count))) &&
            !try_search(calibrator, depth, level, efforts, error))
            return false;
        for (int i = 0; i < CALIBRATION_BANDS; i++)
            if (BANDS[i].depth == depth)
                note_outcome(calibrator, BANDS[i], efforts, &calibrator->outcomes[level][i]);
    }
    return true;
}

static bool try_depths(Calibrator *calibrator, Error *error) {
    const Truth *truth = &calibrator->truth;
    for (size_t depth = SHALLOW_DEPTH; truth->count && depth <= truth->depth && !failed(error);
         depth *= MIDDLE_DEPTH / SHALLOW_DEPTH)
        try_depth(calibrator, depth, error);
    return !failed(error);
}

/* Samples */

/* A user's query may have near copies in the table, as the sample has, or none. Either can be the
 * harder case, so the sample is tried both ways. */
static bool measure_sample(Calibrator *calibrator, Error *error) {
    Truth *truth = &calibrator->truth;
    bool deep = calibrator->snapshot->rows >= FEWEST_DEEP_ROWS &&
                random_below(&calibrator->random, DEEP_SAMPLE_EVERY) == 0;
    truth->depth = deep ? GREATEST_DEPTH : MIDDLE_DEPTH;
    truth->floor = -INFINITY;
    if (!pick_row(calibrator, &truth->rowid, error) || !find_truth(calibrator, error) ||
        !try_depths(calibrator, error))
        return false;
    size_t copies = count_near_copies(calibrator, error);
    return !failed(error) && (!copies || (pass_near_copies(calibrator, copies, error) &&
                                          try_depths(calibrator, error)));
}

static void record_sample(Calibrator *calibrator) {
    for (int level = 0; level < PRUNING_LEVELS; level++) {
        for (int i = 0; i < CALIBRATION_BANDS; i++) {
            Outcome *outcome = &calibrator->outcomes[level][i];
            size_t every = BANDS[i].depth == GREATEST_DEPTH ? DEEP_SAMPLE_EVERY : 1;
            calibration_record(&calibrator->calibration.histograms[level][i], outcome->efforts,
                               outcome->count, CALIBRATION_SAMPLES / every);
            outcome->count = 0;
        }
    }
}

static bool misses_half(const Outcome *outcome, double effort) {
    return outcome->count && outcome->efforts[outcome->count / 2] > effort;
}

static bool is_surprise(const Calibrator *calibrator) {
    ProbeSettings settings;
    if (!calibration_choose(calibrator->before, SHALLOW_DEPTH, SURPRISE_RECALL, &settings))
        return false;
    const Outcome *outcomes = calibrator->outcomes[settings.pruning];
    return misses_half(&outcomes[FIRST_ROW_BAND], settings.effort) ||
           misses_half(&outcomes[NEAREST_BAND], settings.effort);
}

/* A few new rows can change how every query fares, long before old samples have faded. So a
 * surprise calls for more samples, and a run of surprises for a new start. */
static bool take_samples(Calibrator *calibrator, size_t samples, Progress *progress, Error *error) {
    size_t expected = samples / 8, surprises = 0;
    for (size_t taken = 0; taken < samples; taken++) {
        if (!measure_sample(calibrator, error)) return false;
        bool surprise = surprises < expected + MOST_SURPRISES && is_surprise(calibrator);
        record_sample(calibrator);
        surprises += surprise;
        if (surprise && surprises > expected) samples += SAMPLES_PER_SURPRISE;
        if (surprise && surprises == expected + MOST_SURPRISES) {
            calibrator->calibration = (Calibration){0};
            samples = taken + 1 + CALIBRATION_SAMPLES;
        }
        if (!progress_advance(progress, 0.85 + 0.15 * (double)(taken + 1) / (double)samples, error))
            return false;
    }
    return state_write_calibration(calibrator->index->state, calibrator->index->number,
                                   &calibrator->calibration, error);
}

static bool calibrator_init(Calibrator *calibrator, Index *index, Error *error) {
    calibrator->index = index;
    if (!state_read(index->state, &calibrator->state, error)) return false;
    if (!view_open(&calibrator->view, index, &calibrator->state, error)) return false;
    Snapshot *snapshot = calibrator->snapshot = calibrator->view.base;
    calibrator->before = snapshot ? snapshot_calibration(index, snapshot, error) : NULL;
    if (!calibrator->before) return false;
    calibrator->calibration = *calibrator->before;
    /* The same writes give the same samples, and so the same answers. */
    calibrator->random.state = checksum(calibrator->before, sizeof(Calibration), snapshot->rows);
    calibrator->trace.efforts = allocate(snapshot->lists, sizeof(float), error);
    calibrator->exact = search_new(NULL, index, error);
    calibrator->approximate = search_new(NULL, index, error);
    if (calibrator->approximate) calibrator->approximate->trace = &calibrator->trace;
    return !failed(error);
}

bool calibrate(Index *index, size_t samples, Progress *progress, Error *error) {
    Calibrator *calibrator = samples ? allocate(1, sizeof *calibrator, error) : NULL;
    if (!calibrator) return !failed(error);
    if (calibrator_init(calibrator, index, error) && calibrator->snapshot->lists &&
        calibrator->snapshot->rows)
        take_samples(calibrator, samples, progress, error);
    deallocate(calibrator->trace.efforts);
    search_free(calibrator->exact);
    search_free(calibrator->approximate);
    view_close(&calibrator->view);
    deallocate(calibrator);
    return !failed(error);
}
