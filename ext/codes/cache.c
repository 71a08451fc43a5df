#include "codes/cache.h"

#include "base/blocks.h"

#include <pthread.h>
#include <string.h>

enum { DEFAULT_LIMIT_MB = 1024, MOST_TABLES = 256, MOST_VERSIONS = 16 };

typedef struct CacheEntry {
    struct CacheEntry *next; /* less recently used */
    CacheKey key;            /* its reader is the last one, or NULL once that has closed */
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
    if (!object) return;
    Shared *first = NULL;
    object->references++;
    if (!atomic_compare_exchange_strong(place, &first, object)) cache_release_object(object);
}

/* Signs follow the order of their chunk's rows, which two loadings of it need not share. */
static void inherit(Snapshot *snapshot, const Snapshot *other) {
    const Slot *old = other->slots, *old_end = old + other->count;
    for (Slot *slot = snapshot->slots; slot < snapshot->slots + snapshot->count; slot++) {
        while (old < old_end && old->entry.id < slot->entry.id) old++;
        if (old == old_end || memcmp(&old->entry, &slot->entry, sizeof slot->entry) != 0) continue;
        if (!slot->chunk) cache_share(&slot->chunk, old->chunk);
        if (slot->chunk && slot->chunk == old->chunk) cache_share(&slot->signs, old->signs);
    }
    if (other->layout == snapshot->layout && other->lists == snapshot->lists)
        cache_share(&snapshot->router, other->router);
    if (other->searched) snapshot->searched = true;
}

/* The list of entries. The static functions below need the lock. */

static bool same_index(const CacheKey *a, const CacheKey *b) {
    return a->identity == b->identity && a->index == b->index && a->pending == b->pending &&
           a->owner == b->owner && a->dim == b->dim && a->metric == b->metric &&
           strcmp(a->file, b->file) == 0;
}

static void remove_entry(CacheEntry **link) {
    CacheEntry *entry = *link;
    *link = entry->next;
    cache_release(entry->snapshot);
    deallocate(entry);
}

/* The least recently used entry among those that no search is using. NULL unless there are more
 * than `spared` of them. */
static CacheEntry **oldest_idle(size_t spared) {
    CacheEntry **oldest = NULL;
    size_t idle = 0;
    for (CacheEntry **link = &entries; *link; link = &(*link)->next) {
        if ((*link)->snapshot->references > 1) continue;
        oldest = link;
        idle++;
    }
    return idle > spared ? oldest : NULL;
}

/* A reader that has come to the first entry has left any other snapshot of that index. One that
 * another reader used last is kept, as that reader may be in a transaction. */
static void drop_abandoned(void) {
    size_t versions = 1;
    for (CacheEntry **link = &entries->next; *link;) {
        const CacheKey *key = &(*link)->key;
        if (same_index(key, &entries->key) &&
            (!key->reader || key->reader == entries->key.reader || ++versions > MOST_VERSIONS))
            remove_entry(link);
        else
            link = &(*link)->next;
    }
}

static void inherit_from_versions(Snapshot *snapshot, const CacheKey *key) {
    for (const CacheEntry *entry = entries; entry && !key->pending; entry = entry->next)
        if (entry->snapshot != snapshot && same_index(&entry->key, key))
            inherit(snapshot, entry->snapshot);
}

/* The entry with the stamp; or else the reader's own; or else the one furthest along the log. */
static CacheEntry **find_closest(const CacheKey *key, int64_t stamp) {
    CacheEntry **own = NULL, **furthest = NULL;
    for (CacheEntry **link = &entries; *link; link = &(*link)->next) {
        const CacheEntry *entry = *link;
        if (!same_index(&entry->key, key)) continue;
        if (entry->snapshot->stamp == stamp) return link;
        if (entry->key.reader == key->reader) own = link;
        if (!furthest || entry->snapshot->log_number > (*furthest)->snapshot->log_number)
            furthest = link;
    }
    return own ? own : furthest;
}

static void note_use(CacheEntry **link, const void *reader) {
    CacheEntry *entry = *link;
    *link = entry->next;
    entry->next = entries;
    entries = entry;
    if (entry->key.reader == reader) return;
    entry->key.reader = reader;
    inherit_from_versions(entry->snapshot, &entry->key);
    drop_abandoned();
}

Snapshot *cache_find(const CacheKey *key, int64_t stamp) {
    if (used > blocks_soft_limit()) cache_make_room(0); /* the host has lowered its limit */
    lock();
    CacheEntry **link = find_closest(key, stamp);
    Snapshot *snapshot = link ? (*link)->snapshot : NULL;
    if (snapshot) snapshot->references++;
    if (snapshot && snapshot->stamp == stamp) note_use(link, key->reader);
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
    inherit_from_versions(snapshot, key);
    entry->next = entries;
    entries = entry;
    drop_abandoned();
    CacheEntry **surplus = oldest_idle(MOST_TABLES);
    if (surplus) remove_entry(surplus);
    unlock();
    return true;
}

void cache_inherit(Snapshot *snapshot) {
    lock();
    const CacheEntry *entry = entries;
    while (entry && entry->snapshot != snapshot) entry = entry->next;
    if (entry) inherit_from_versions(snapshot, &entry->key);
    unlock();
}

void cache_forget(const CacheKey *key) {
    lock();
    for (CacheEntry **link = &entries; *link;) {
        if (same_index(&(*link)->key, key))
            remove_entry(link);
        else
            link = &(*link)->next;
    }
    unlock();
}

void cache_forget_owner(const void *owner) {
    lock();
    for (CacheEntry **link = &entries; *link;) {
        if ((*link)->key.reader == owner) (*link)->key.reader = NULL;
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

/* Frees chunks of a snapshot that no search is using, until so many bytes fit. Tables that are
 * searched in turn then load again only as much as the cache lacks. */
static bool trim(Snapshot *snapshot, size_t bytes) {
    for (size_t i = snapshot->count; i-- > 0 && !fits(bytes);) {
        Slot *slot = &snapshot->slots[i];
        const Shared *chunk = slot->chunk;
        if (!chunk || chunk->references > 1) continue;
        cache_release_object(atomic_exchange(&slot->signs, NULL));
        cache_release_object(atomic_exchange(&slot->chunk, NULL));
    }
    return fits(bytes);
}

/* The chunks of pending rows cannot be loaded one by one, so they go together. */
bool cache_make_room(size_t bytes) {
    if (fits(bytes)) return true;
    lock();
    for (CacheEntry **link; !fits(bytes) && (link = oldest_idle(0));)
        if ((*link)->key.pending || !trim((*link)->snapshot, bytes)) remove_entry(link);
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
