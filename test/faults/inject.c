#include "inject.h"

#include "base/blocks.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

static Fault fault = {.kind = FAULT_KINDS};
static _Atomic int64_t events, allocated, peak;
static int64_t pages_before;
static _Thread_local bool is_main_thread;

bool inject_fails(FaultKind kind) {
    CHECK(is_main_thread || kind == FAULT_MALLOC, "a worker thread has called SQLite");
    if (kind != fault.kind) return false;
    int64_t event = events++;
    return event == fault.at || (fault.lasting && event > fault.at);
}

/* libc */

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static void *counted(void *block) {
    allocated += (int64_t)malloc_usable_size(block);
    if (allocated > peak) peak = atomic_load(&allocated);
    return block;
}

void *__wrap_malloc(size_t size) {
    return inject_fails(FAULT_MALLOC) ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return inject_fails(FAULT_MALLOC) ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (inject_fails(FAULT_MALLOC)) return NULL;
    allocated -= (int64_t)malloc_usable_size(block);
    return counted(__real_realloc(block, size));
}

void __wrap_free(void *block) {
    allocated -= (int64_t)malloc_usable_size(block);
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
    if (inject_fails(FAULT_THREAD)) return EAGAIN;
    return __real_pthread_create(thread, attributes, start, argument);
}

/* SQLite */

static sqlite3_mem_methods allocator;
static HostAllocator lent;
static bool lending; /* what SQLite allocates for vecsim counts as vecsim's */

static void *resize_for_vecsim(void *block, size_t size) {
    lending = true;
    block = lent.resize(block, size);
    lending = false;
    return block;
}

void __real_blocks_use_host(const HostAllocator *host);

void __wrap_blocks_use_host(const HostAllocator *host) {
    static HostAllocator marked;
    marked = lent = *host;
    marked.resize = resize_for_vecsim;
    __real_blocks_use_host(&marked);
}

static bool allocation_fails(void) {
    CHECK(is_main_thread, "a worker thread has called SQLite");
    return inject_fails(lending ? FAULT_MALLOC : FAULT_SQLITE_MALLOC);
}

static void *failing_malloc(int size) {
    return allocation_fails() ? NULL : allocator.xMalloc(size);
}

static void *failing_realloc(void *block, int size) {
    return allocation_fails() ? NULL : allocator.xRealloc(block, size);
}

/* An application stops a statement from its progress handler, or by an interrupt, which lasts. */
static int on_step(void *db) {
    if (!inject_fails(FAULT_INTERRUPT)) return 0;
    if (fault.lasting) sqlite3_interrupt(db);
    return !fault.lasting;
}

void inject_install(void) {
    is_main_thread = true;
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &allocator);
    sqlite3_mem_methods failing = allocator;
    failing.xMalloc = failing_malloc;
    failing.xRealloc = failing_realloc;
    CHECK(sqlite3_config(SQLITE_CONFIG_MALLOC, &failing) == SQLITE_OK, "SQLite has started");
    sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1);
    disk_install();
}

void inject_begin(sqlite3 *db, Fault wanted) {
    if (wanted.kind == FAULT_INTERRUPT) sqlite3_progress_handler(db, 20, on_step, db);
    if (wanted.kind == FAULT_PAGES) {
        pages_before = query_integer(db, "PRAGMA page_count");
        run(db, "PRAGMA max_page_count = %lld", pages_before + MIN(wanted.at, INT32_MAX / 2));
    }
    events = 0;
    fault = wanted;
}

int64_t inject_end(sqlite3 *db) {
    FaultKind kind = fault.kind;
    fault.kind = FAULT_KINDS;
    if (kind == FAULT_INTERRUPT) sqlite3_progress_handler(db, 0, NULL, NULL);
    if (kind != FAULT_PAGES) return events;
    run(db, "PRAGMA max_page_count = %d", INT32_MAX);
    return query_integer(db, "PRAGMA page_count") - pages_before;
}

int64_t memory_outstanding(void) {
    return allocated + sqlite3_memory_used();
}

int64_t memory_peak(void) {
    return atomic_exchange(&peak, allocated) + sqlite3_memory_highwater(true);
}
