#include "table/query/rounds.h"

#include "table/query/pending.h"

#include <math.h>

enum {
    FIRST_WANT = 12, /* rows that a first exact round finds, unless more are sure to be read */
    GROWTH = 8,      /* each exact round makes the rows found so many times as many */
    FEW_ROWS = 32,   /* so many listed rows are reranked without a scan of the codes */
    READS_PER_SCAN = 2048, /* scanning so many codes costs about as much as reading one vector */
    RANDOM_READ_COST =
        4,            /* reading one vector by rowid costs as much as reading so many in order */
    DRAIN_SHARE = 32, /* a stream that is read past one row in this many is likely to be drained */
    CHECK_COST = 80,  /* checking a filter on one candidate costs as much as listing so many */
    ROWS_PER_DEPTH =
        64, /* a deep approximate round gains only if the table is so many times larger */
};

/* A filtered round looks this much further than the pass rate suggests, to spare a second one. */
static const double FILTER_MARGIN = 1.6;

/* The distances that the query's bounds leave, or a little more. */
static Bounds sought_distances(const Search *search) {
    const Query *query = &search->query;
    double total = metric_total(search->index->metric);
    return (Bounds){
        nextafter(MAX(query->distance.lower, total - query->similarity.upper), -INFINITY),
        MIN(query->distance.upper, total - query->similarity.lower)};
}

static const RowSet *listed_rows(const Search *search) {
    return search->filter.listed ? &search->filter.listing : NULL;
}

static void begin_last_round(Search *search) {
    search->last_round = true;
    search->depth = 0;
    reranker_reset(&search->reranker, INFINITY);
}

static bool score_listed_rows(Search *search, Error *error) {
    begin_last_round(search);
    const RowSet *rows = listed_rows(search);
    for (size_t i = 0; i < rows->rowids.count; i++)
        heap_push(&search->reranker.pending, (Hit){-INFINITY, 0, rows->rowids.items[i]}, error);
    return !failed(error);
}

static bool score_all_rows(Search *search, Error *error) {
    begin_last_round(search);
    return filter_list(search->rows, &search->filter, error) &&
           reranker_score_all(&search->reranker, listed_rows(search), search->want > PATIENCE,
                              error);
}

static ScanRequest scan_request(const Search *search, double floor, double ceiling, size_t want) {
    return (ScanRequest){
        .metric = search->index->metric,
        .dim = index_dim(search->index),
        .query = search->in_code_space.items,
        .floor = floor,
        .ceiling = ceiling,
        .want = want + search->query.excluded.count,
    };
}

/* Gives the reranker the candidates that a scan has left. */
static bool take_candidates(Search *search, const View *view, Scan *scan, Error *error) {
    Reranker *reranker = &search->reranker;
    reranker_reset(reranker, INFINITY);
    reranker->stamp = source_can_lag(search->index->vectors) ? 0 : view->base->stamp;
    if (!scan_finish(scan, &reranker->pending.hits, error)) return false;
    if (!search->depth) reranker->until = end_of_distance(scan->threshold);
    reranker_take_scan(reranker, scan, error);
    bool cut_among_ties = reranker->until.rowid < INT64_MAX;
    search->last_round = scan->threshold >= sought_distances(search).upper && !cut_among_ties;
    if (!failed(error) && search->filter.condition.sql && !scan->request.only)
        filter_check(search->rows, &search->filter, &reranker->pending.hits, error);
    if (search->depth && view->pending)
        pending_verify(search->index, search->query.vector.items, scan->threshold,
                       &reranker->pending.hits, error);
    heap_restore(&reranker->pending);
    return !failed(error);
}

/* Scans the codes for the candidates of a round. Without `settings` the scan is exact. */
static bool gather(Search *search, const View *view, ScanRequest request,
                   const ProbeSettings *settings, Error *error) {
    Index *index = search->index;
    Scan scan;
    bool ok = scan_init(&scan, request, error) &&
              (settings ? view_scan_near(index, view, &scan, *settings, search->trace, error)
                        : view_scan_all(index, view, &scan, error)) &&
              take_candidates(search, view, &scan, error);
    scan_free(&scan);
    return ok;
}

static ScanRequest exact_request(const Search *search, size_t want) {
    ScanRequest request =
        scan_request(search, search->reranker.after.distance, sought_distances(search).upper, want);
    request.floor_rowid = search->reranker.after.rowid;
    request.only = listed_rows(search);
    return request;
}

/* How many rows to find, before the filter, so that `want` of them pass. */
static size_t before_filter(const Search *search, size_t want, double pass_rate) {
    if (!search->filter.condition.sql) return want;
    return (size_t)MIN((double)want * FILTER_MARGIN / pass_rate, (double)search->table_rows);
}

/* A scan of bits reads no vector, however many rows it finds. */
static bool reading_all_is_quicker(const Search *search, size_t want) {
    return want > PATIENCE && want * RANDOM_READ_COST > search->table_rows &&
           !index_shape(search->index).bits;
}

static bool exact_round(Search *search, const View *view, Error *error) {
    Filter *filter = &search->filter;
    size_t rows = search->table_rows, want = MIN(search->want, rows + 1);
    size_t unfiltered = before_filter(search, want, filter_pass_rate(filter));
    if (unfiltered * CHECK_COST > rows && !filter_list(search->rows, filter, error)) return false;
    if (!filter->listed) want = MAX(unfiltered, 1);

    search->depth = 0;
    size_t passing = filter->listed ? rowset_most(&filter->listing, rows) : rows;
    if (filter->listed && passing <= FEW_ROWS + rows / READS_PER_SCAN)
        return score_listed_rows(search, error);
    if (reading_all_is_quicker(search, MIN(want, passing))) return score_all_rows(search, error);
    return gather(search, view, exact_request(search, want), NULL, error);
}

/* Approximate rounds. Each searches afresh for the nearest `depth` rows, just as calibration did,
 * and gives out those that follow the last one given. A row that one round missed stays missed. */

/* Rows that earlier rounds missed may turn up now, too late to be given out, so `want` is raised by
 * the number of rows given so far. */
static ScanRequest probe_request(const Search *search, size_t want, ProbeSettings settings) {
    want += search->hits.count;
    ScanRequest request = scan_request(search, sought_distances(search).lower, INFINITY, want);
    request.approximate = pruning_takes_risks(settings.pruning);
    return request;
}

static bool probe_round(Search *search, const View *view, size_t want, ProbeSettings settings,
                        Error *error) {
    return gather(search, view, probe_request(search, want, settings), &settings, error);
}

/* False if an exact scan would be as quick, or on failure. */
static bool choose_probe(const Search *search, const View *view, size_t want, double recall,
                         ProbeSettings *settings, Error *error) {
    if (!view->base->lists || recall >= 1) return false;
    if (want > MAX(search->table_rows / ROWS_PER_DEPTH, MIDDLE_DEPTH)) return false;
    const Calibration *calibration = snapshot_calibration(search->index, view->base, error);
    return calibration && calibration_choose(calibration, want, recall, settings);
}

static bool probe_found_enough(const Search *search) {
    return search->last_round ||
           heap_count(&search->reranker.pending) >= search->depth + search->query.excluded.count;
}

/* The depth of the next approximate round: `k` but at least 10, or else 10, 100, 1000 in turn. It
 * ignores the LIMIT, so that pages read with different LIMITs and OFFSETs fit together. */
static size_t next_depth(const Search *search) {
    if (search->query.k < SIZE_MAX) return MAX(search->query.k, SHALLOW_DEPTH);
    return search->depth ? search->depth * (MIDDLE_DEPTH / SHALLOW_DEPTH) : SHALLOW_DEPTH;
}

/* False if the round should be exact after all, or on failure. */
static bool approximate_round(Search *search, const View *view, double recall, Error *error) {
    Filter *filter = &search->filter;
    size_t depth = search->depth = next_depth(search), rows = search->table_rows;
    /* The rows that pass a filter may be the farthest of those found, which are missed the most. */
    if (filter->condition.sql) recall = 1 - (1 - recall) / 3;
    double rate = filter_share(filter, rows);
    ProbeSettings settings;
    for (size_t want = before_filter(search, depth, rate);
         choose_probe(search, view, want, recall, &settings, error) &&
         probe_round(search, view, want, settings, error);
         want = MAX(2 * want, before_filter(search, depth, filter_pass_rate(filter))))
        if (probe_found_enough(search)) return true;
    return false;
}

static bool traced_round(Search *search, const View *view, Error *error) {
    search->depth = search->query.k;
    ProbeSettings settings = {INFINITY, search->traced_pruning};
    return search->last_round = probe_round(search, view, search->depth, settings, error);
}

/* The table's own recall is for searches with `k`. A lower bound on the distance asks for rows that
 * the nearest lists do not hold. */
static double recall_asked(const Search *search, const State *state) {
    const Query *query = &search->query;
    if (sought_distances(search).lower > -INFINITY) return 1;
    if (query->recall > 0) return query->recall;
    return query->k < SIZE_MAX ? state->recall : 1;
}

static bool round_on_codes(Search *search, const View *view, double recall, Error *error) {
    search->table_rows = view_rows(view);
    if (search->trace) return traced_round(search, view, error);
    if (!filter_try_listing(search->rows, &search->filter, view->base, error)) return false;
    return approximate_round(search, view, recall, error) ||
           (!failed(error) && exact_round(search, view, error));
}

static bool scan_round(Search *search, const State *state, double recall, Error *error) {
    View view;
    bool ok =
        view_open(&view, search->index, state, error) &&
        (view.base ? round_on_codes(search, &view, recall, error) : score_all_rows(search, error));
    view_close(&view);
    return ok;
}

static size_t first_want(const Search *search) {
    const Query *query = &search->query;
    if (query->k < SIZE_MAX) return query->k;
    return MAX(query->limit_hint, FIRST_WANT);
}

static bool start(Search *search, Error *error) {
    const Query *query = &search->query;
    search->started = true;
    search->want = first_want(search);
    search->reranker.after = end_of_distance(sought_distances(search).lower);
    begin_last_round(search);
    if (!array_reserve(&search->in_code_space, query->vector.count, error)) return false;
    to_code_space(search->index->metric, search->in_code_space.items, query->vector.items,
                  index_dim(search->index));
    return true;
}

bool round_first(Search *search, Error *error) {
    if (!start(search, error)) return false;
    if (search->filter.condition.rowids_only) {
        if (!filter_list(search->rows, &search->filter, error)) return false;
        if (listed_rows(search)->rowids.count <= FEW_ROWS) return score_listed_rows(search, error);
    }
    return scan_round(search, &search->state, recall_asked(search, &search->state), error);
}

bool round_begin_first(Search *search, const View *view, Scan *scan, ProbeSettings *settings,
                       Error *error) {
    if (!start(search, error)) return false;
    search->table_rows = view_rows(view);
    size_t depth = next_depth(search), want = MIN(search->want, search->table_rows + 1);
    if (!choose_probe(search, view, depth, recall_asked(search, &search->state), settings, error))
        return !failed(error) && scan_init(scan, exact_request(search, want), error);
    search->depth = depth;
    return scan_init(scan, probe_request(search, depth, *settings), error);
}

bool round_finish_first(Search *search, const View *view, Scan *scan, Error *error) {
    return take_candidates(search, view, scan, error) &&
           (!search->depth || probe_found_enough(search));
}

/* Reranking a few rows in a hundred already costs a good part of one pass over all the vectors. So
 * that is where an unbounded stream stops growing by rounds. */
static size_t next_want(const Search *search) {
    size_t k = search->query.k, given = search->hits.count;
    if (k < SIZE_MAX) return MAX(k - given, FIRST_WANT);
    size_t grown = MAX(2 * MIN(search->want, SIZE_MAX / 2), (GROWTH - 1) * given);
    if (sought_distances(search).upper < INFINITY) return grown;
    size_t far = MAX(search->table_rows / DRAIN_SHARE, 2 * PATIENCE);
    return given < far ? MIN(grown, far - given + FIRST_WANT) : SIZE_MAX;
}

/* The table may have been written since the last round. Once a round is exact, all are. */
bool round_next(Search *search, Error *error) {
    State state;
    search->want = next_want(search);
    if (!search->depth) search->reranker.after = search->reranker.until;
    bool approximate = search->depth && search->query.k == SIZE_MAX;
    return state_read(search->index->state, &state, error) &&
           scan_round(search, &state, approximate ? recall_asked(search, &state) : 1, error);
}

bool round_reconsider(Search *search, Error *error) {
    return search->trace ||
           reranker_backlog(&search->reranker) * RANDOM_READ_COST <= search->table_rows ||
           score_all_rows(search, error);
}
