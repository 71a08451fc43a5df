/* An approximate scan: it visits the lists along a query's route until the effort is spent. */
#pragma once

#include "search/cache.h"
#include "search/scan.h"

/* Gives a slot's chunk if the cache has it or takes it. Otherwise it scans the chunk itself. */
typedef const Chunk *ChunkSource(void *context, Slot *slot, Scan *scan, Error *error);

/* Calibration's view of a probe. With one, the probe goes on until it has visited every list that
 * is awaited, and notes the effort that each took. */
typedef struct {
    float *efforts; /* by list; negative while the list is awaited */
    size_t awaited;
} ProbeTrace;

typedef struct {
    Snapshot *snapshot;
    const Route *route;
    ProbeSettings settings;
    ProbeTrace *trace; /* usually NULL */
    ChunkSource *source;
    void *context;
} Probe;

/* Whether it rules rows out by bounds that are very likely, in place of certain ones. */
static inline bool pruning_takes_risks(int level) {
    return level + 1 < PRUNING_LEVELS;
}

bool probe_lists(Probe probe, Scan *scan, Error *error);
