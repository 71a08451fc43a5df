#include "table/calibrate.h"

#include "base/checksum.h"
#include "base/random.h"
#include "table/batch.h"
#include "table/search.h"
#include "table/snapshot.h"
#include "table/vectors.h"

enum { MOST_TWINS = 28, NEIGHBOURS = CALIBRATION_DEEPEST + MOST_TWINS };

/* Among ordinary neighbours, the distance seldom grows by this much from one to the next. */
static const double LEAP = 1.2;

typedef struct {
    Table *table;
    State state;
    Snapshot *snapshot;
    Search *search;
    Calibration calibration;
    size_t *rows_before; /* by slot: on the sample's route, */
    size_t *stop;        /* and its place there */
} Calibrator;

static bool pick_row(Calibrator *calibrator, Random *random, int64_t *rowid, Error *error) {
    const Slot *slot = calibrator->snapshot->slots;
    size_t row = random_next(random) % calibrator->snapshot->rows;
    for (; row >= slot->entry.rows; slot++) row -= slot->entry.rows;
    Buffer rowids = {0};
    bool ok = chunk_list_rows(calibrator->table, &slot->entry, &rowids, error);
    if (ok) *rowid = BUFFER_ITEMS(int64_t, &rowids)[row];
    buffer_free(&rowids);
    return ok;
}

/* Leaves them in the search's hits. Copies of the row itself are not among them. */
static bool find_neighbours(Calibrator *calibrator, int64_t rowid, Error *error) {
    const Declaration *declaration = &calibrator->table->declaration;
    const float *vector = vectors_read(calibrator->table, rowid, error);
    if (!vector) return fail_damaged(error, "a code but no vector for rowid", rowid);
    Query query = query_unbounded();
    query.k = NEIGHBOURS;
    query.recall = 1;
    if (declaration->metric != METRIC_DOT) query.distance.lower = 1e-30;
    buffer_append(&query.vector, vector, (size_t)declaration->dim * sizeof *vector, error);
    rowids_add(&query.excluded, rowid, error);
    search_begin(calibrator->search, &calibrator->state, query, (Condition){0});
    Hit hit;
    for (size_t rank = 0; !failed(error) && search_hit(calibrator->search, rank, &hit, error);)
        rank++;
    return !failed(error);
}

/* A real query is not in the table. If the row has near copies that are, they would make it look
 * easy, so its neighbours start after the last leap in distance. */
static size_t count_twins(Metric metric, const Hit *hits, size_t count) {
    size_t twins = 0;
    for (size_t i = 1; metric != METRIC_DOT && i <= MOST_TWINS && i < count; i++)
        if (LEAP * space_reach(metric, hits[i - 1].distance) <
            space_reach(metric, hits[i].distance))
            twins = i;
    return twins;
}

static bool follow_route(Calibrator *calibrator, Route *route, Error *error) {
    const Declaration *declaration = &calibrator->table->declaration;
    Goal goal = {declaration->metric, declaration->dim,
                 .query = BUFFER_ITEMS(float, &calibrator->search->embedded)};
    Scan scan;
    bool ok = scan_init(&scan, goal, error) &&
              snapshot_route(calibrator->table, calibrator->snapshot, &scan, route, error);
    scan_free(&scan);
    for (size_t at = 0, rows = 0; ok && at < route->count; at++) {
        size_t list = route->lists[at];
        calibrator->stop[list] = at;
        calibrator->rows_before[list] = rows;
        rows += calibrator->snapshot->slots[list].entry.rows;
    }
    return ok;
}

static bool record_efforts(Calibrator *calibrator, const Route *route, const Hit *hits,
                           size_t count, Error *error) {
    calibration_fade(&calibrator->calibration);
    for (size_t i = 0; i < MIN(count, CALIBRATION_DEEPEST); i++) {
        int64_t home;
        if (!home_find(calibrator->table, hits[i].rowid, &home, error))
            return fail_damaged(error, "no chunk holds the code of rowid", hits[i].rowid);
        size_t list = snapshot_find(calibrator->snapshot, home);
        if (list >= calibrator->snapshot->lists)
            continue; /* a loose row says nothing about lists */
        for (int depth = 0; depth < CALIBRATION_DEPTHS; depth++) {
            size_t wanted = MIN(calibration_neighbours(depth), count);
            if (i >= wanted) continue;
            double reach =
                space_reach(calibrator->table->declaration.metric, hits[wanted - 1].distance);
            calibration_record(
                &calibrator->calibration, depth,
                route_effort(route, calibrator->stop[list], calibrator->rows_before[list], reach));
        }
    }
    return true;
}

static bool take_sample(Calibrator *calibrator, Random *random, Error *error) {
    int64_t rowid;
    Route route = {0};
    if (pick_row(calibrator, random, &rowid, error) && find_neighbours(calibrator, rowid, error) &&
        follow_route(calibrator, &route, error)) {
        const Hit *hits = BUFFER_ITEMS(Hit, &calibrator->search->hits);
        size_t count = search_hit_count(calibrator->search);
        size_t twins = count_twins(calibrator->table->declaration.metric, hits, count);
        if (count) record_efforts(calibrator, &route, hits + twins, count - twins, error);
    }
    free(route.lists);
    return !failed(error);
}

static bool take_samples(Calibrator *calibrator, size_t samples, Progress *progress, Error *error) {
    const Snapshot *snapshot = calibrator->snapshot;
    if (snapshot->lists == 0 || snapshot->rows == 0) return true;
    calibrator->calibration = snapshot->calibration;
    /* The same writes give the same samples, and so the same answers. */
    Random random = {checksum(&snapshot->calibration, sizeof(Calibration), snapshot->rows)};
    for (size_t i = 0; i < samples; i++)
        if (!take_sample(calibrator, &random, error) ||
            !progress_advance(progress, 0.85 + 0.15 * (double)(i + 1) / (double)samples, error))
            return false;
    return state_write_calibration(calibrator->table, &calibrator->calibration, error);
}

bool calibrate(Table *table, size_t samples, Progress *progress, Error *error) {
    Calibrator calibrator = {.table = table};
    if (samples == 0 || !state_read(table, &calibrator.state, error)) return !failed(error);
    calibrator.snapshot = snapshot_acquire(table, &calibrator.state, error);
    if (!calibrator.snapshot) return false;
    calibrator.search = search_new(table, error);
    calibrator.stop = allocate(2 * calibrator.snapshot->lists, sizeof(size_t), error);
    if (calibrator.search && calibrator.stop) {
        calibrator.rows_before = calibrator.stop + calibrator.snapshot->lists;
        take_samples(&calibrator, samples, progress, error);
    }
    free(calibrator.stop);
    search_free(calibrator.search);
    cache_release(calibrator.snapshot);
    return !failed(error);
}
