/* The codes as one connection sees them: from the cache where it has them, else the file. */
#pragma once

#include "search/cache.h"
#include "search/scan.h"
#include "table/chunks.h"
#include "table/state.h"

/* Release it with cache_release. */
Snapshot *snapshot_acquire(Table *table, const State *state, Error *error);
void snapshot_forget(Table *table);

/* The slot of a chunk, or the snapshot's count if it has none. */
size_t snapshot_find(const Snapshot *snapshot, int64_t id);

/* The lists in the order in which a scan should visit them. */
bool snapshot_route(Table *table, Snapshot *snapshot, Scan *scan, Route *route, Error *error);

bool snapshot_scan_all(Table *table, Snapshot *snapshot, Scan *scan, Error *error);

/* Scans the loose chunks, and the lists that a recall needs. */
bool snapshot_scan_near(Table *table, Snapshot *snapshot, Scan *scan, double recall, Error *error);
