/* The codes as one connection sees them: from the cache where it has them, else the file. */
#pragma once

#include "codes/tiled_scan.h"
#include "ivf/probe.h"
#include "table/store/index.h"

/* The snapshots that between them have a code for every vector. */
typedef struct {
    Snapshot *base;    /* NULL if there are no codes to be had, so that the vectors must be read */
    Snapshot *pending; /* the rows that have changed since the base was stored; usually NULL */
} View;

/* It must be closed even if this fails. */
bool view_open(View *view, Index *index, const State *state, Error *error);
void view_close(View *view);

static inline size_t view_rows(const View *view) {
    return view->base->rows + (view->pending ? view->pending->rows : 0);
}

/* Drops the index from the cache. */
void snapshot_forget(Index *index, const State *state);

/* The slot of a chunk, or the snapshot's count if it has none. */
size_t snapshot_find(const Snapshot *snapshot, int64_t id);

/* It lasts as long as the snapshot. */
const Calibration *snapshot_calibration(Index *index, Snapshot *snapshot, Error *error);

/* Brings the whole view into the cache, and lists its chunks. Its scans then need no SQLite, and so
 * may run on workers. False if it does not fit, or on failure. */
bool view_load(Index *index, const View *view, ChunkList *chunks, Error *error);

bool view_scan_all(Index *index, const View *view, Scan *scan, Error *error);

/* Scans the flat chunks, and the lists that the settings call for. `trace` may be NULL. */
bool view_scan_near(Index *index, const View *view, Scan *scan, ProbeSettings settings,
                    ProbeTrace *trace, Error *error);
