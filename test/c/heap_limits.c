/* vecsim's memory counts towards SQLite's figures and limits. SQLite runs here without mutexes, in
 * an allocator that minds which thread calls it and what is left at shutdown. */
#include "base/parallel.h"
#include "codes/cache.h"
#include "vecsim.h"

#include "../faults/database.h"

#include <sched.h>
#include <stdatomic.h>

enum { MB = 1 << 20, WORKERS = 4 };

static sqlite3_mem_methods usual;
static _Thread_local bool is_main_thread;

static void *watched_malloc(int size) {
    CHECK(is_main_thread, "a worker has allocated");
    return usual.xMalloc(size);
}

static void *watched_realloc(void *block, int size) {
    CHECK(is_main_thread, "a worker has reallocated");
    return usual.xRealloc(block, size);
}

static void watched_free(void *block) {
    CHECK(is_main_thread, "a worker has freed");
    usual.xFree(block);
}

static void watch_allocator(void) {
    is_main_thread = true;
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1);
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual);
    sqlite3_mem_methods watched = usual;
    watched.xMalloc = watched_malloc;
    watched.xRealloc = watched_realloc;
    watched.xFree = watched_free;
    CHECK(sqlite3_config(SQLITE_CONFIG_MALLOC, &watched) == SQLITE_OK, "SQLite has started");
}

static void lift_limits(void) {
    sqlite3_hard_heap_limit64(0);
    sqlite3_soft_heap_limit64(0);
}

/* The job holds 8 MB of rows, and has a small result. */
static void test_job(sqlite3 *db) {
    const char *job =
        "SELECT vec_cluster(i, noise(i, 1000), 2) FROM (SELECT i FROM numbers LIMIT 2000)";
    uint64_t digest = 0;
    sqlite3_memory_highwater(true);
    CHECK(try_digest(db, job, &digest) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    CHECK(sqlite3_memory_highwater(false) > 7 * MB, "the job's memory was not counted");
    sqlite3_hard_heap_limit64(4 * MB);
    CHECK(try_digest(db, job, &digest) == SQLITE_NOMEM, "the job passed the limit");
    lift_limits();
}

static void test_huge_block(void) {
    sqlite3_hard_heap_limit64(4 * MB);
    CHECK(!allocate(3000, MB, &(Error){0}), "a block too large for SQLite passed the limit");
    lift_limits();
    if (sizeof(size_t) < 8) return;
    char *huge = allocate(2049, MB, &(Error){0});
    CHECK(huge && huge[(size_t)2048 * MB] == 0, "no block is larger than SQLite's largest");
    sqlite3_hard_heap_limit64((int64_t)2050 * MB);
    CHECK(!allocate(2, MB, &(Error){0}), "the huge block was not counted");
    deallocate(huge);
    lift_limits();
}

typedef struct {
    Buffer buffers[WORKERS];
    atomic_int arrived, refused;
} Growth;

/* Each thread waits for the others, so that each gets one buffer. */
static void grow_buffer(void *context, size_t begin, size_t end, int worker) {
    (void)end, (void)worker;
    Growth *growth = context;
    for (growth->arrived++; growth->arrived < WORKERS;) sched_yield();
    for (uint32_t i = 1; i < 50000; i++)
        CHECK(buffer_append(&growth->buffers[begin], &i, sizeof i, &(Error){0}), "no memory");
    growth->refused += !buffer_reserve(&growth->buffers[begin], 9 * MB, &(Error){0});
}

static void test_workers(void) {
    int64_t before = sqlite3_memory_used();
    sqlite3_hard_heap_limit64(8 * MB);
    Growth growth = {0};
    for (int i = 0; i < WORKERS; i++)
        buffer_append(&growth.buffers[i], &(uint32_t){0}, sizeof(uint32_t), &(Error){0});
    Work work = {.count = WORKERS, .threads = WORKERS, .run = grow_buffer, .context = &growth};
    parallel_run(work, &(Error){0});
    CHECK(growth.refused == WORKERS, "a worker passed the limit");
    for (Buffer *buffer = growth.buffers; buffer < growth.buffers + WORKERS; buffer++) {
        CHECK((uintptr_t)buffer->bytes % _Alignof(max_align_t) == 0, "a block is not aligned");
        const uint32_t *numbers = (const void *)buffer->bytes;
        for (uint32_t i = 0; i < 50000; i++) CHECK(numbers[i] == i, "%u", i);
        buffer_free(buffer);
    }
    CHECK(sqlite3_memory_used() == before, "a block that a worker freed was not given back");
    lift_limits();
}

static void search(sqlite3 *db) {
    for (int i = 0; i < 2; i++)
        CHECK(query_integer(db, "SELECT rowid FROM t WHERE v MATCH noise(77, 500) LIMIT 1") == 77,
              "a wrong row");
}

static void test_cache(sqlite3 *db) {
    run(db, "CREATE VIRTUAL TABLE t USING vecsim(v float[500]);"
            "INSERT INTO t SELECT noise(i, 500) FROM numbers LIMIT 5000");
    search(db);
    CHECK(cache_bytes() > 2 * MB, "too little was cached");
    sqlite3_soft_heap_limit64(2 * MB);
    search(db);
    CHECK(cache_bytes() <= MB, "the cache has %zu bytes", cache_bytes());
    lift_limits();
    search(db);
}

int main(void) {
    watch_allocator();
    sqlite3 *db = database_open("heap.db");
    test_job(db);
    test_huge_block();
    test_workers();
    test_cache(db);
    database_close(db);
    sqlite3_shutdown();
    CHECK(cache_bytes() > MB && sqlite3_memory_used() == 0, "the cache holds SQLite's memory");
    sqlite3_auto_extension((void (*)(void))sqlite3_vecsim_init);
    db = database_open("heap.db");
    search(db);
    database_close(db);
    return 0;
}
