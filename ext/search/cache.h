/* The codes that this process keeps in memory, shared by all its connections and threads.
 *
 * A snapshot is the directory of one state of one table. It never changes, except that what it
 * caches fills in as they are needed. The cache holds the latest one seen of each table. */
#pragma once

#include "search/calibration.h"
#include "search/router.h"

/* Holds a Shared object, once one is put there. */
typedef Shared *_Atomic Cached;

typedef struct {
    ChunkEntry entry;
    Cached chunk, signs;
} Slot;

enum { MOST_SKETCHES = 16 };

typedef struct {
    atomic_int references;
    atomic_bool searched; /* this or an earlier snapshot of the table has been */
    int64_t token, layout;
    size_t rows, lists; /* the lists are the first slots */
    Calibration calibration;
    Cached router;
    Cached sketches[MOST_SKETCHES]; /* by column */
    atomic_int column_scans;        /* that filters have made, for want of a sketch */
    size_t count;
    Slot slots[];
} Snapshot;

/* A copy of a file has the same tokens, so the file is part of the key. A database that has no file
 * is told apart by an `owner`, who must forget it. */
typedef struct {
    const char *file;
    const void *owner;
    int64_t identity;
    int dim;
    Metric metric;
} CacheKey;

/* These two return a reference, to be released. */
Snapshot *cache_new_snapshot(size_t count, Error *error);
Snapshot *cache_find(const CacheKey *key);
void cache_release(Snapshot *snapshot);

/* Shares with a new snapshot whatever an older one has that is still valid. */
void cache_inherit(Snapshot *snapshot, const Snapshot *older);

bool cache_publish(const CacheKey *key, Snapshot *snapshot, Error *error);
void cache_forget(const CacheKey *key);
void cache_forget_owner(const void *owner);

/* Whether so many more bytes fit, after dropping snapshots that no search is using. */
bool cache_make_room(size_t bytes);

static inline const void *cache_get(const Cached *place) {
    return atomic_load(place);
}

/* Takes over the object, and returns it or the equal one that another thread got in first. */
const void *cache_keep(Cached *place, Shared *object);

size_t cache_bytes(void);
int cache_limit_mb(void);
void cache_set_limit_mb(int megabytes);
