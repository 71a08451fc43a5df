/* The codes as one connection sees them: from the cache where it has them, else the file. */
#pragma once

#include "ivf/probe.h"
#include "table/store/index.h"

/* Release it with cache_release. */
Snapshot *snapshot_acquire(Index *index, const State *state, Error *error);
void snapshot_forget(Index *index, const State *state);

/* The slot of a chunk, or the snapshot's count if it has none. */
size_t snapshot_find(const Snapshot *snapshot, int64_t id);

/* It lasts as long as the snapshot. */
const Calibration *snapshot_calibration(Index *index, Snapshot *snapshot, Error *error);

bool snapshot_scan_all(Index *index, Snapshot *snapshot, Scan *scan, Error *error);

/* Scans the flat chunks, and the lists that the settings call for. `trace` may be NULL. */
bool snapshot_scan_near(Index *index, Snapshot *snapshot, Scan *scan, ProbeSettings settings,
                        ProbeTrace *trace, Error *error);
