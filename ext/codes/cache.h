/* The codes that this process keeps in memory, shared by all its connections and threads.
 *
 * A snapshot is the directory of one index's chunks, as of one stamp. The directory never changes,
 * but the chunks, router and other objects that it points to are loaded as searches need them. The
 * cache keeps the snapshots that readers saw last, so that one in a long transaction disturbs no
 * other. Those of one index share the chunks that they have in common. */
#pragma once

#include "codes/chunk.h"
#include "kernel/metric.h"

/* An atomic pointer to a reference-counted object. It is NULL until that is loaded. */
typedef Shared *_Atomic Cached;

typedef struct {
    ChunkEntry entry;
    Cached chunk, signs;
} Slot;

enum { MOST_SKETCHES = 16 };

typedef struct {
    atomic_int references;
    atomic_bool searched; /* whether this or an earlier snapshot of the index was searched */
    int64_t stamp, layout;
    size_t rows, lists; /* the lists are the first slots */
    Cached router, calibration;
    Cached sketches[MOST_SKETCHES]; /* by column */
    atomic_int column_scans;        /* how often a filter has scanned a column that had no sketch */

    /* For a snapshot of pending rows, whose chunks exist only here. See table/query/pending.h. */
    int64_t log_number; /* with the stamp, the last log entry that it covers */
    size_t first_rows;  /* its number of rows when it was last made afresh */
    bool whole;         /* it has every row, so the stored index is not needed */

    size_t count;
    Slot slots[];
} Snapshot;

/* A copy of a file has the same stamps, so the file is part of the key. A database that has no file
 * is told apart by an `owner`, who must forget it. */
typedef struct {
    const char *file;
    const void *owner;
    const void *reader; /* who is asking; it does not tell indexes apart */
    int64_t identity;
    bool pending;
    int index; /* the number of the vector column */
    int dim;
    Metric metric;
} CacheKey;

/* These two return a reference, to be released. If no snapshot has the stamp, the second gives
 * another of the same index, or NULL. */
Snapshot *cache_new_snapshot(size_t count, Error *error);
Snapshot *cache_find(const CacheKey *key, int64_t stamp);
void cache_release(Snapshot *snapshot);

/* Puts an object that another snapshot holds in this place too, if it is empty. */
void cache_share(Cached *place, Shared *object);

/* Drops one reference to an object, and frees it if that was the last. NULL is allowed. */
void cache_release_object(Shared *object);

/* Shares with a snapshot whatever the others of its index have loaded that is valid for it too.
 * Publishing does the same. */
void cache_inherit(Snapshot *snapshot);

bool cache_publish(const CacheKey *key, Snapshot *snapshot, Error *error);
void cache_forget(const CacheKey *key);
void cache_forget_owner(const void *owner);

/* Whether so many more bytes fit, after freeing what no search is using. */
bool cache_make_room(size_t bytes);

static inline const void *cache_get(const Cached *place) {
    return atomic_load(place);
}

/* Stores the object in an empty place, which then owns it, and returns it. If another thread filled
 * the place first, this frees the object and returns that thread's instead. */
const void *cache_keep(Cached *place, Shared *object);

size_t cache_bytes(void);
int cache_limit_mb(void);
void cache_set_limit_mb(int megabytes);
