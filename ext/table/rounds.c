#include "table/rounds.h"

#include "table/snapshot.h"

#include <math.h>

enum {
    FIRST_WANT = 12,
    GROWTH = 8,
    FEW_ROWS = 32,         /* are scored without looking at the codes */
    READS_PER_SCAN = 2048, /* scanning so many rows' codes costs about one random read */
    RANDOM_READ_COST = 4,  /* in rows read in turn */
    CHECK_COST = 80,       /* checking a filter on one candidate, in rows listed */
    MOST_APPROXIMATE = 4096,
};

/* A filtered round looks this much further than the pass rate suggests, to spare a second one. */
static const double FILTER_MARGIN = 1.6;

/* The distances that the query's bounds leave, or a little more. */
static Bounds sought_distances(const Search *search) {
    const Query *query = &search->query;
    double nearest = search->table->declaration.metric == METRIC_COSINE ? 1 : 0;
    return (Bounds){
        nextafter(MAX(query->distance.lower, nearest - query->similarity.upper), -INFINITY),
        MIN(query->distance.upper, nearest - query->similarity.lower)};
}

static const RowSet *listed_rows(const Search *search) {
    return search->filter.listed ? &search->filter.rows : NULL;
}

static void begin_last_round(Search *search, double floor) {
    search->last_round = true;
    ranker_reset(&search->ranker, floor, INFINITY);
}

static bool score_listed_rows(Search *search, double floor, Error *error) {
    begin_last_round(search, floor);
    const RowSet *rows = listed_rows(search);
    for (size_t i = 0; i < rowset_count(rows); i++)
        heap_push(&search->ranker.pending, (Hit){-INFINITY, 0, rowset_rowids(rows)[i]}, error);
    return !failed(error);
}

/* Rows that were given out since the floor are ranked again, and passed over. */
static bool score_all_rows(Search *search, double floor, Error *error) {
    begin_last_round(search, floor);
    if (!filter_list(search->table, &search->filter, error) ||
        !ranker_score_all(&search->ranker, listed_rows(search), search->want > PATIENCE, error))
        return false;
    const Hit *hits = BUFFER_ITEMS(Hit, &search->hits);
    Heap *ready = &search->ranker.ready;
    while (search_hit_count(search) && heap_count(ready) &&
           !heap_precedes(ready, &hits[search_hit_count(search) - 1], heap_hits(ready)))
        heap_pop(ready);
    return true;
}

static Goal goal_of(const Search *search, double floor, double ceiling, size_t want) {
    const Declaration *declaration = &search->table->declaration;
    return (Goal){
        .metric = declaration->metric,
        .dim = declaration->dim,
        .query = BUFFER_ITEMS(float, &search->embedded),
        .floor = floor,
        .ceiling = ceiling,
        .want = want + BUFFER_COUNT(int64_t, &search->query.excluded),
    };
}

/* Scans the codes, for a recall if the goal is approximate, and gives the ranker the rest. */
static bool gather(Search *search, Snapshot *snapshot, Goal goal, double recall, Error *error) {
    Ranker *ranker = &search->ranker;
    Scan scan;
    bool ok = scan_init(&scan, goal, error) &&
              (goal.approximate ? snapshot_scan_near(search->table, snapshot, &scan, recall, error)
                                : snapshot_scan_all(search->table, snapshot, &scan, error));
    ranker_reset(ranker, goal.floor, INFINITY);
    ok = ok && scan_finish(&scan, &ranker->pending.hits, error);
    if (!goal.approximate) ranker->horizon = scan.horizon;
    ranker->token = snapshot->token;
    search->last_round = scan.horizon >= goal.ceiling;
    scan_free(&scan);
    if (ok && search->filter.condition.sql && !goal.only)
        ok = filter_check(search->table, &search->filter, &ranker->pending.hits, error);
    heap_restore(&ranker->pending);
    return ok;
}

/* How many rows to find, before the filter, so that `want` of them pass. */
static size_t before_filter(const Search *search, size_t want, double pass_rate) {
    if (!search->filter.condition.sql) return want;
    return (size_t)MIN((double)want * FILTER_MARGIN / pass_rate, (double)search->table_rows);
}

static bool exact_round(Search *search, Snapshot *snapshot, double floor, Error *error) {
    Filter *filter = &search->filter;
    size_t rows = search->table_rows, want = MIN(search->want, rows + 1);
    size_t unfiltered = before_filter(search, want, filter_pass_rate(filter));
    if (unfiltered * CHECK_COST > rows && !filter_list(search->table, filter, error)) return false;
    if (!filter->listed) want = MAX(unfiltered, 1);

    size_t passing = filter->listed ? rowset_count(&filter->rows) : rows;
    if (filter->listed && passing <= FEW_ROWS + rows / READS_PER_SCAN)
        return score_listed_rows(search, floor, error);
    if (MIN(want, passing) > PATIENCE && MIN(want, passing) * RANDOM_READ_COST > rows)
        return score_all_rows(search, floor, error);
    Goal goal = goal_of(search, floor, sought_distances(search).upper, want);
    goal.only = listed_rows(search);
    return gather(search, snapshot, goal, 1, error);
}

/* Likely bounds can be wrong, so the rows are put in order once they are all known. */
static bool take_approximate(Search *search, Error *error) {
    Buffer found = {0};
    Ranker *ranker = &search->ranker;
    for (Hit hit;
         BUFFER_COUNT(Hit, &found) < search->query.k && ranker_next(ranker, SIZE_MAX, &hit, error);)
        buffer_append(&found, &hit, sizeof hit, error);
    ranker_reset(ranker, ranker->floor, INFINITY);
    buffer_free(&ranker->ready.hits);
    ranker->ready.hits = found;
    heap_restore(&ranker->ready);
    return !failed(error);
}

/* False if the search should be exact after all, or on failure. */
static bool approximate_rounds(Search *search, Snapshot *snapshot, double recall, Error *error) {
    Filter *filter = &search->filter;
    size_t k = search->query.k, rows = search->table_rows;
    /* The rows that pass a filter may be the farthest of those found, which are missed the most. */
    if (filter->condition.sql) recall = 1 - (1 - recall) / 3;
    double rate = filter->listed ? (double)rowset_count(&filter->rows) / (double)rows
                                 : filter_pass_rate(filter);
    size_t most = filter->condition.sql ? MIN(MOST_APPROXIMATE, rows / 256) : rows / 16;
    for (size_t want = before_filter(search, k, rate); want <= most;) {
        Goal goal = goal_of(search, -INFINITY, INFINITY, want);
        goal.approximate = true;
        if (!gather(search, snapshot, goal, recall, error)) return false;
        size_t candidates = heap_count(&search->ranker.pending);
        if (!take_approximate(search, error)) return false;
        if (candidates >= goal.want - want + k || search->last_round)
            return search->last_round = true;
        want = MAX(2 * want, before_filter(search, k, filter_pass_rate(filter)));
    }
    return false;
}

static bool scan_round(Search *search, const State *state, double floor, Error *error) {
    Snapshot *snapshot = snapshot_acquire(search->table, state, error);
    if (!snapshot) return false;
    const Query *query = &search->query;
    double recall = query->recall > 0 ? query->recall : state->recall;
    bool approximate =
        snapshot->lists && recall < 1 && query->k < snapshot->rows && floor == -INFINITY;
    search->table_rows = snapshot->rows;
    if (filter_try_listing(search->table, &search->filter, snapshot, error) &&
        !(approximate && approximate_rounds(search, snapshot, recall, error)) && !failed(error))
        exact_round(search, snapshot, floor, error);
    cache_release(snapshot);
    return !failed(error);
}

bool round_first(Search *search, Error *error) {
    const Query *query = &search->query;
    const Declaration *declaration = &search->table->declaration;
    double floor = sought_distances(search).lower;
    search->started = true;
    search->want = query->k < SIZE_MAX ? query->k : MAX(search->table->demand, FIRST_WANT);
    begin_last_round(search, floor);
    if (query->vector.size == 0) return true;
    if (search->filter.condition.rowids_only) {
        if (!filter_list(search->table, &search->filter, error)) return false;
        if (rowset_count(listed_rows(search)) <= FEW_ROWS)
            return score_listed_rows(search, floor, error);
    }
    if (!buffer_reserve(&search->embedded, query->vector.size, error)) return false;
    space_embed(declaration->metric, BUFFER_ITEMS(float, &search->embedded),
                BUFFER_ITEMS(float, &query->vector), declaration->dim);
    return scan_round(search, &search->state, floor, error);
}

/* The table may have been written since the last round. */
bool round_next(Search *search, Error *error) {
    State state;
    size_t grown =
        MAX(2 * MIN(search->want, SIZE_MAX / 2), (GROWTH - 1) * search_hit_count(search));
    search->want = search->query.k < SIZE_MAX
                       ? MAX(search->query.k - search_hit_count(search), FIRST_WANT)
                       : grown;
    return state_read(search->table, &state, error) &&
           scan_round(search, &state, search->ranker.horizon, error);
}

bool round_reconsider(Search *search, Error *error) {
    return ranker_backlog(&search->ranker) * RANDOM_READ_COST <= search->table_rows ||
           score_all_rows(search, search->ranker.floor, error);
}
