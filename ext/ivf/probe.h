/* An approximate scan: it visits the lists along a query's route until the effort is spent. */
#pragma once

#include "codes/cache.h"
#include "codes/scan.h"
#include "ivf/calibration.h"
#include "ivf/router.h"

/* Loads the chunk of an empty slot into the cache, and sets `cached` to it. A chunk that is not to
 * be cached is scanned at once instead, and `cached` is left NULL. */
typedef bool ChunkLoader(void *context, Slot *slot, Scan *scan, const Chunk **cached, Error *error);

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
    ChunkLoader *load;
    void *context;
} Probe;

/* Whether this level prunes by bounds that are very likely, in place of certain ones. */
static inline bool pruning_takes_risks(int level) {
    return level + 1 < PRUNING_LEVELS;
}

bool probe_lists(Probe probe, Scan *scan, Error *error);
