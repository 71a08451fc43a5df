#include "codes/cache.h"

#include "base/blocks.h"

#include <pthread.h>
#include <string.h>

enum { DEFAULT_LIMIT_MB = 1024, MOST_TABLES = 256 };

typedef struct CacheEntry {
    struct CacheEntry *next; /* less recently used */
    CacheKey key;
    Snapshot *snapshot;
    char file[];
} CacheEntry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static CacheEntry *entries;
static atomic_size_t used;
static atomic_int limit_mb = DEFAULT_LIMIT_MB;

static void take_mutex(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

/* A fork while another thread holds the mutex would leave it locked for ever in the child. */
static void guard_forks(void) {
#ifndef _WIN32
    pthread_atfork(take_mutex, unlock, unlock);
#endif
}

static void lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    take_mutex();
}

/* Shared memory */

static size_t snapshot_memory(size_t count) {
    return sizeof(Snapshot) + count * sizeof(Slot);
}

Snapshot *cache_new_snapshot(size_t count, Error *error) {
    Snapshot *snapshot = allocate_lasting(1, snapshot_memory(count), error);
    if (!snapshot) return NULL;
    snapshot->references = 1;
    snapshot->count = count;
    used += snapshot_memory(count);
    return snapshot;
}

void cache_release_object(Shared *object) {
    if (!object || --object->references > 0) return;
    used -= object->memory;
    deallocate(object);
}

void cache_release(Snapshot *snapshot) {
    if (!snapshot || --snapshot->references > 0) return;
    for (size_t i = 0; i < snapshot->count; i++) {
        cache_release_object(snapshot->slots[i].chunk);
        cache_release_object(snapshot->slots[i].signs);
    }
    for (size_t i = 0; i < MOST_SKETCHES; i++) cache_release_object(snapshot->sketches[i]);
    cache_release_object(snapshot->router);
    cache_release_object(snapshot->calibration);
    used -= snapshot_memory(snapshot->count);
    deallocate(snapshot);
}

const void *cache_keep(Cached *place, Shared *object) {
    Shared *first = NULL;
    object->references = 1;
    used += object->memory;
    if (atomic_compare_exchange_strong(place, &first, object)) return object;
    cache_release_object(object);
    return first;
}

void cache_share(Cached *place, Shared *object) {
    if (object) object->references++;
    atomic_init(place, object);
}

void cache_inherit(Snapshot *snapshot, const Snapshot *older) {
    const Slot *old = older->slots, *old_end = old + older->count;
    for (Slot *slot = snapshot->slots; slot < snapshot->slots + snapshot->count; slot++) {
        while (old < old_end && old->entry.id < slot->entry.id) old++;
        if (old == old_end || memcmp(&old->entry, &slot->entry, sizeof slot->entry) != 0) continue;
        cache_share(&slot->signs, old->signs); /* first: there are no signs without their chunk */
        cache_share(&slot->chunk, old->chunk);
    }
    if (older->layout == snapshot->layout && older->lists == snapshot->lists)
        cache_share(&snapshot->router, older->router);
    snapshot->searched = older->searched;
}

/* The list of entries. The static functions below need the lock. */

static bool same_key(const CacheKey *a, const CacheKey *b) {
    return a->identity == b->identity && a->index == b->index && a->pending == b->pending &&
           a->owner == b->owner && a->dim == b->dim && a->metric == b->metric &&
           strcmp(a->file, b->file) == 0;
}

static CacheEntry **find_link(const CacheKey *key) {
    CacheEntry **link = &entries;
    while (*link && !same_key(&(*link)->key, key)) link = &(*link)->next;
    return link;
}

static void remove_entry(CacheEntry **link) {
    CacheEntry *entry = *link;
    if (!entry) return;
    *link = entry->next;
    cache_release(entry->snapshot);
    deallocate(entry);
}

/* Drops the least recently used entry among those that no search is using, if there are more than
 * `spared` of them. */
static bool evict_one(size_t spared) {
    CacheEntry **oldest = NULL;
    size_t idle = 0;
    for (CacheEntry **link = &entries; *link; link = &(*link)->next) {
        if ((*link)->snapshot->references > 1) continue;
        oldest = link;
        idle++;
    }
    if (idle > spared) remove_entry(oldest);
    return idle > spared;
}

Snapshot *cache_find(const CacheKey *key) {
    if (used > blocks_soft_limit()) cache_make_room(0); /* the host has lowered its limit */
    lock();
    CacheEntry **link = find_link(key), *entry = *link;
    Snapshot *snapshot = entry ? entry->snapshot : NULL;
    if (entry) {
        snapshot->references++;
        *link = entry->next;
        entry->next = entries;
        entries = entry;
    }
    unlock();
    return snapshot;
}

bool cache_publish(const CacheKey *key, Snapshot *snapshot, Error *error) {
    size_t file_size = strlen(key->file) + 1;
    CacheEntry *entry = allocate_lasting(1, sizeof *entry + file_size, error);
    if (!entry) return false;
    *entry = (CacheEntry){.key = *key, .snapshot = snapshot};
    entry->key.file = memcpy(entry->file, key->file, file_size);
    snapshot->references++;
    lock();
    remove_entry(find_link(key));
    evict_one(MOST_TABLES);
    entry->next = entries;
    entries = entry;
    unlock();
    return true;
}

void cache_forget(const CacheKey *key) {
    lock();
    remove_entry(find_link(key));
    unlock();
}

void cache_forget_owner(const void *owner) {
    lock();
    for (CacheEntry **link = &entries; *link;) {
        if ((*link)->key.owner == owner)
            remove_entry(link);
        else
            link = &(*link)->next;
    }
    unlock();
}

/* The host cannot count the cache, so the cache leaves it half of any limit that it has. */
static bool fits(size_t bytes) {
    return used + bytes <= MIN((size_t)limit_mb << 20, blocks_soft_limit() / 2);
}

bool cache_make_room(size_t bytes) {
    if (fits(bytes)) return true;
    lock();
    while (!fits(bytes) && evict_one(0)) continue;
    unlock();
    return fits(bytes);
}

size_t cache_bytes(void) {
    return used;
}

int cache_limit_mb(void) {
    return limit_mb;
}

void cache_set_limit_mb(int megabytes) {
    limit_mb = megabytes;
    cache_make_room(0);
}
