#include "ivf/probe.h"

#include "codes/signs.h"

#include <math.h>

/* The nearest lists hold most of the neighbours, so signs would prune little there. They are used
 * only after NEAR_ROWS rows, plus NEAR_ROWS_PER_WANT for each row that is wanted. */
enum { NEAR_ROWS = 384, NEAR_ROWS_PER_WANT = 16, LISTS_AHEAD = 2 };

/* By level of pruning: the standard deviations of error that the test of a row's signs allows. */
static const float SIGN_DEVIATIONS[PRUNING_LEVELS - 1] = {2.3F, 3};

static Slot *slot_at(const Probe *probe, size_t at) {
    return &probe->snapshot->slots[probe->route->lists[MIN(at, probe->route->count - 1)]];
}

static const Signs *find_signs(Slot *slot, const Chunk *chunk, Metric metric, Error *error) {
    const Signs *signs = cache_get(&slot->signs);
    if (signs || !cache_make_room(signs_memory(chunk->dim, chunk->rows))) return signs;
    Signs *made = signs_new(chunk, metric, error);
    return made ? cache_keep(&slot->signs, &made->shared) : NULL;
}

static void scan_far_list(const Probe *probe, size_t at, const SignQuery *query, Scan *scan,
                          const Chunk *chunk, const Signs *signs) {
    const Slot *ahead = slot_at(probe, at + LISTS_AHEAD);
    prefetch_bytes(cache_get(&ahead->signs), signs_memory(scan->request.dim, ahead->entry.rows));
    for (size_t first = 0; first < signs->rows; first += MAX_RUN) {
        uint8_t kept[MAX_RUN];
        int count = signs_prune(signs, query, first, scan->code_threshold, kept);
        scan_rows(scan, chunk, first, kept, count);
    }
}

/* `effort` is the greatest that any list so far has taken, this one included. */
static bool should_visit(const Probe *probe, size_t at, double effort) {
    ProbeTrace *trace = probe->trace;
    if (!trace) return effort <= probe->settings.effort;
    if (trace->awaited == 0) return false;
    float *noted = &trace->efforts[probe->route->lists[at]];
    trace->awaited -= *noted < 0;
    *noted = (float)effort;
    return true;
}

bool probe_lists(Probe probe, Scan *scan, Error *error) {
    const ScanRequest *request = &scan->request;
    bool use_signs = pruning_takes_risks(probe.settings.pruning) && signs_are_useful(request->dim);
    size_t near_rows = use_signs ? NEAR_ROWS + NEAR_ROWS_PER_WANT * request->want : SIZE_MAX;
    SignQuery query = {0};
    double effort = 0;
    for (size_t at = 0, rows = 0; at < probe.route->count && !failed(error); at++) {
        double needed = route_effort(probe.route, at, rows, scan->code_threshold);
        effort = MAX(effort, needed);
        if (!should_visit(&probe, at, effort)) break;
        Slot *slot = slot_at(&probe, at);
        bool far = rows >= near_rows && isfinite(scan->code_threshold);
        rows += slot->entry.rows;
        prefetch_bytes(cache_get(&slot_at(&probe, at + LISTS_AHEAD)->chunk), sizeof(Chunk));
        const Chunk *chunk = cache_get(&slot->chunk);
        if (!chunk && !probe.load(probe.context, slot, scan, &chunk, error)) break;
        if (!chunk) continue;
        const Signs *signs =
            far && !chunk->copies.count ? find_signs(slot, chunk, request->metric, error) : NULL;
        if (!signs)
            scan_chunk(scan, chunk, cache_get(&slot_at(&probe, at + 1)->chunk));
        else if (query.table.entries ||
                 sign_query_init(&query, request->metric, request->query, request->dim,
                                 SIGN_DEVIATIONS[probe.settings.pruning], error))
            scan_far_list(&probe, at, &query, scan, chunk, signs);
    }
    sign_query_free(&query);
    return !failed(error);
}
