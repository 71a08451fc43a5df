#include "table/query/many.h"

#include "table/query/rounds.h"

enum { PROBES_PER_GRAIN = 8 };

typedef struct {
    Index *index;
    View view;
    ChunkList chunks;
    Scan *scans;
    ProbeSettings settings;
} Batch;

static void probe_grain(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Batch *batch = context;
    for (Scan *scan = batch->scans + begin; scan < batch->scans + end; scan++) {
        if (view_scan_near(batch->index, &batch->view, scan, batch->settings, NULL, &scan->error))
            scan_refine(scan);
        scan_shed(scan);
    }
}

static bool run_scans(Batch *batch, size_t count, bool approximate, int threads, Progress *progress,
                      Error *error) {
    if (!approximate)
        return scan_tiled(batch->scans, count, &batch->chunks, threads, progress, error);
    return parallel_run((Work){count, PROBES_PER_GRAIN, threads, probe_grain, batch, progress},
                        error);
}

static void start_together(Batch *batch, Search *const *searches, size_t count, int threads,
                           Progress *progress, Error *error) {
    Scan *scans = batch->scans = allocate_aligned(count, sizeof(Scan), error);
    if (!scans) return;
    for (size_t i = 0; i < count && !failed(error); i++)
        round_begin_first(searches[i], &batch->view, &scans[i], &batch->settings, error);
    if (!failed(error)) run_scans(batch, count, searches[0]->depth > 0, threads, progress, error);
    for (size_t i = 0; i < count; i++) {
        if (failed(error) || scans[i].abandoned ||
            !round_finish_first(searches[i], &batch->view, &scans[i], error))
            search_restart(searches[i]);
        scan_free(&scans[i]);
    }
    free_aligned(scans);
}

bool search_start_many(Search *const *searches, size_t count, int threads, Progress *progress,
                       Error *error) {
    if (count < 2) return true;
    Batch batch = {.index = searches[0]->index};
    if (view_open(&batch.view, batch.index, &searches[0]->state, error) && batch.view.base &&
        view_load(batch.index, &batch.view, &batch.chunks, error))
        start_together(&batch, searches, count, threads, progress, error);
    array_free(&batch.chunks);
    view_close(&batch.view);
    return !failed(error);
}
