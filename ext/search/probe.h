/* An approximate scan: it visits the lists along a query's route until the effort is spent. */
#pragma once

#include "search/cache.h"
#include "search/scan.h"

/* Gives a slot's chunk if the cache has it or takes it. Otherwise it scans the chunk itself. */
typedef const Chunk *ChunkSource(void *context, Slot *slot, Scan *scan, Error *error);

typedef struct {
    Snapshot *snapshot;
    const Route *route;
    double effort, recall;
    ChunkSource *source;
    void *context;
} Probe;

bool probe_lists(Probe probe, Scan *scan, Error *error);
