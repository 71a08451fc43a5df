/* The codes as one connection sees them: from the cache where it has them, else the file. */
#pragma once

#include "search/probe.h"
#include "table/chunks.h"
#include "table/state.h"

/* Release it with cache_release. */
Snapshot *snapshot_acquire(Table *table, const State *state, Error *error);
void snapshot_forget(Table *table);

/* The slot of a chunk, or the snapshot's count if it has none. */
size_t snapshot_find(const Snapshot *snapshot, int64_t id);

bool snapshot_scan_all(Table *table, Snapshot *snapshot, Scan *scan, Error *error);

/* Scans the loose chunks, and the lists that the settings call for. `trace` may be NULL. */
bool snapshot_scan_near(Table *table, Snapshot *snapshot, Scan *scan, ProbeSettings settings,
                        ProbeTrace *trace, Error *error);
