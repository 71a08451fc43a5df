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
    ROWS_PER_DEPTH = 64,   /* a deep approximate round is no quicker than an exact one in fewer */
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

static void begin_last_round(Search *search) {
    search->last_round = true;
    search->depth = 0;
    ranker_reset(&search->ranker, INFINITY);
}

static bool score_listed_rows(Search *search, Error *error) {
    begin_last_round(search);
    const RowSet *rows = listed_rows(search);
    for (size_t i = 0; i < rowset_count(rows); i++)
        heap_push(&search->ranker.pending, (Hit){-INFINITY, 0, rowset_rowids(rows)[i]}, error);
    return !failed(error);
}

static bool score_all_rows(Search *search, Error *error) {
    begin_last_round(search);
    return filter_list(search->table, &search->filter, error) &&
           ranker_score_all(&search->ranker, listed_rows(search), search->want > PATIENCE, error);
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

/* Scans the codes, and gives the ranker what they leave. Without `settings` the scan is exact. */
static bool gather(Search *search, Snapshot *snapshot, Goal goal, const ProbeSettings *settings,
                   Error *error) {
    Table *table = search->table;
    Ranker *ranker = &search->ranker;
    Scan scan;
    ranker_reset(ranker, INFINITY);
    ranker->token = snapshot->token;
    if (scan_init(&scan, goal, error) &&
        (settings ? snapshot_scan_near(table, snapshot, &scan, *settings, search->trace, error)
                  : snapshot_scan_all(table, snapshot, &scan, error)) &&
        scan_finish(&scan, &ranker->pending.hits, error)) {
        if (!settings) ranker->until = end_of_distance(scan.horizon);
        ranker_add_copies(ranker, &scan, error);
    }
    bool cut_among_copies = ranker->until.rowid < INT64_MAX;
    search->last_round = scan.horizon >= sought_distances(search).upper && !cut_among_copies;
    scan_free(&scan);
    if (!failed(error) && search->filter.condition.sql && !goal.only)
        filter_check(table, &search->filter, &ranker->pending.hits, error);
    heap_restore(&ranker->pending);
    return !failed(error);
}

/* How many rows to find, before the filter, so that `want` of them pass. */
static size_t before_filter(const Search *search, size_t want, double pass_rate) {
    if (!search->filter.condition.sql) return want;
    return (size_t)MIN((double)want * FILTER_MARGIN / pass_rate, (double)search->table_rows);
}

static bool exact_round(Search *search, Snapshot *snapshot, Error *error) {
    Filter *filter = &search->filter;
    size_t rows = search->table_rows, want = MIN(search->want, rows + 1);
    size_t unfiltered = before_filter(search, want, filter_pass_rate(filter));
    if (unfiltered * CHECK_COST > rows && !filter_list(search->table, filter, error)) return false;
    if (!filter->listed) want = MAX(unfiltered, 1);

    search->depth = 0;
    size_t passing = filter->listed ? rowset_count(&filter->rows) : rows;
    if (filter->listed && passing <= FEW_ROWS + rows / READS_PER_SCAN)
        return score_listed_rows(search, error);
    if (MIN(want, passing) > PATIENCE && MIN(want, passing) * RANDOM_READ_COST > rows)
        return score_all_rows(search, error);
    Goal goal =
        goal_of(search, search->ranker.after.distance, sought_distances(search).upper, want);
    goal.only = listed_rows(search);
    return gather(search, snapshot, goal, NULL, error);
}

/* Approximate rounds. Each searches afresh for the nearest `depth` rows, just as calibration did,
 * and gives out those that follow the last one given. A row that one round missed stays missed. */

/* Rows that were missed will turn up now, too late, so it makes room for as many as were given. */
static bool probe_round(Search *search, Snapshot *snapshot, size_t want, ProbeSettings settings,
                        Error *error) {
    want += search_hit_count(search);
    Goal goal = goal_of(search, sought_distances(search).lower, INFINITY, want);
    goal.approximate = pruning_takes_risks(settings.pruning);
    return gather(search, snapshot, goal, &settings, error);
}

/* The depths of a stream do not depend on its LIMIT, so pages of it fit together. */
static size_t next_depth(const Search *search) {
    if (search->query.k < SIZE_MAX) return MAX(search->query.k, SHALLOW_DEPTH);
    return search->depth ? search->depth * (MIDDLE_DEPTH / SHALLOW_DEPTH) : SHALLOW_DEPTH;
}

/* False if the round should be exact after all, or on failure. */
static bool approximate_round(Search *search, Snapshot *snapshot, double recall, Error *error) {
    Filter *filter = &search->filter;
    size_t depth = search->depth = next_depth(search), rows = search->table_rows;
    /* The rows that pass a filter may be the farthest of those found, which are missed the most. */
    if (filter->condition.sql) recall = 1 - (1 - recall) / 3;
    double rate = filter->listed ? (double)rowset_count(&filter->rows) / (double)rows
                                 : filter_pass_rate(filter);
    size_t most = MAX(rows / ROWS_PER_DEPTH, MIDDLE_DEPTH);
    size_t needed = depth + BUFFER_COUNT(int64_t, &search->query.excluded);
    ProbeSettings settings;
    for (size_t want = before_filter(search, depth, rate);
         want <= most && calibration_choose(&snapshot->calibration, want, recall, &settings) &&
         probe_round(search, snapshot, want, settings, error);
         want = MAX(2 * want, before_filter(search, depth, filter_pass_rate(filter))))
        if (search->last_round || heap_count(&search->ranker.pending) >= needed) return true;
    return false;
}

static bool traced_round(Search *search, Snapshot *snapshot, Error *error) {
    search->depth = search->query.k;
    ProbeSettings settings = {INFINITY, search->traced_pruning};
    return search->last_round = probe_round(search, snapshot, search->depth, settings, error);
}

/* The table's own recall is for searches with `k`. A lower bound on the distance asks for rows that
 * the nearest lists do not hold. */
static double recall_asked(const Search *search, const State *state) {
    const Query *query = &search->query;
    if (sought_distances(search).lower > -INFINITY) return 1;
    if (query->recall > 0) return query->recall;
    return query->k < SIZE_MAX ? state->recall : 1;
}

static bool scan_round(Search *search, const State *state, double recall, Error *error) {
    Snapshot *snapshot = snapshot_acquire(search->table, state, error);
    if (!snapshot) return false;
    search->table_rows = snapshot->rows;
    bool approximate = snapshot->lists && recall < 1;
    if (search->trace)
        traced_round(search, snapshot, error);
    else if (filter_try_listing(search->table, &search->filter, snapshot, error) &&
             !(approximate && approximate_round(search, snapshot, recall, error)) && !failed(error))
        exact_round(search, snapshot, error);
    cache_release(snapshot);
    return !failed(error);
}

static size_t first_want(const Search *search) {
    const Query *query = &search->query;
    if (query->k < SIZE_MAX) return query->k;
    return MAX(query->limit_hint ? query->limit_hint : search->table->demand, FIRST_WANT);
}

bool round_first(Search *search, Error *error) {
    const Query *query = &search->query;
    const Declaration *declaration = &search->table->declaration;
    search->started = true;
    search->want = first_want(search);
    search->ranker.after = end_of_distance(sought_distances(search).lower);
    begin_last_round(search);
    if (query->vector.size == 0) return true;
    if (search->filter.condition.rowids_only) {
        if (!filter_list(search->table, &search->filter, error)) return false;
        if (rowset_count(listed_rows(search)) <= FEW_ROWS) return score_listed_rows(search, error);
    }
    if (!buffer_reserve(&search->embedded, query->vector.size, error)) return false;
    space_embed(declaration->metric, BUFFER_ITEMS(float, &search->embedded),
                BUFFER_ITEMS(float, &query->vector), declaration->dim);
    return scan_round(search, &search->state, recall_asked(search, &search->state), error);
}

/* The table may have been written since the last round. Once a round is exact, all are. */
bool round_next(Search *search, Error *error) {
    State state;
    size_t k = search->query.k, given = search_hit_count(search);
    size_t grown = MAX(2 * MIN(search->want, SIZE_MAX / 2), (GROWTH - 1) * given);
    search->want = k < SIZE_MAX ? MAX(k - given, FIRST_WANT) : grown;
    if (!search->depth) search->ranker.after = search->ranker.until;
    bool approximate = search->depth && k == SIZE_MAX;
    return state_read(search->table, &state, error) &&
           scan_round(search, &state, approximate ? recall_asked(search, &state) : 1, error);
}

bool round_reconsider(Search *search, Error *error) {
    return search->trace ||
           ranker_backlog(&search->ranker) * RANDOM_READ_COST <= search->table_rows ||
           score_all_rows(search, error);
}
