#include "database.h"

#include "base/checksum.h"
#include "codes/cache.h"
#include "vecsim.h"

#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

enum { CLUSTERS = 12, MOST_NOISE = 1024 };

static char trial[512];

int test_round(void) {
    const char *round = getenv("VECSIM_ROUND");
    return round ? atoi(round) : 0;
}

void describe_trial(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial, sizeof trial, format, arguments);
    va_end(arguments);
}

static void show_trial(int status, void *unused) {
    (void)unused;
    if (status) fprintf(stderr, "in round %d: %s\n", test_round(), trial);
}

/* Connections */

static void noise(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    Random row = {random_mix((uint64_t)sqlite3_value_int64(arguments[0]))};
    Random cluster = {random_below(&row, CLUSTERS)};
    float vector[MOST_NOISE];
    int dim = MIN(sqlite3_value_int(arguments[1]), MOST_NOISE);
    for (int i = 0; i < dim; i++) vector[i] = random_unit(&cluster) + random_unit(&row) - 1;
    sqlite3_result_blob(context, vector, dim * (int)sizeof *vector, SQLITE_TRANSIENT);
}

static int wait_briefly(void *unused, int tries) {
    (void)unused, (void)tries;
    return usleep(500) == 0;
}

/* Its header would send every call of SQLite through the table that extensions use. */
int vec0_register(sqlite3 *db);

/* Without sqlite-vec's functions, which would replace some of ours. */
static int add_vec0(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    (void)message, (void)api;
    return vec0_register(db);
}

static void prepare_process(void) {
    on_exit(show_trial, NULL);
    sqlite3_auto_extension((void (*)(void))sqlite3_vecsim_files_init);
    sqlite3_auto_extension((void (*)(void))add_vec0);
}

sqlite3 *database_open(const char *path) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_process);
    const char *encoding = getenv("VECSIM_ENCODING");
    sqlite3 *db;
    CHECK(sqlite3_open(path, &db) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    sqlite3_busy_handler(db, wait_briefly, NULL);
    sqlite3_create_function(db, "noise", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, noise, 0, 0);
    run(db,
        "PRAGMA encoding = %Q; PRAGMA page_size = 512; PRAGMA synchronous = OFF;"
        "CREATE TEMP VIEW numbers AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n "
        "LIMIT 1000000) SELECT i FROM n",
        encoding && *encoding ? encoding : "UTF-8");
    return db;
}

void database_close(sqlite3 *db) {
    CHECK(sqlite3_close(db) == SQLITE_OK, "%s", sqlite3_errmsg(db));
}

/* Running SQL */

#define FORMAT_SQL(sql, format)                                                                    \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    char *sql = sqlite3_vmprintf(format, arguments);                                               \
    va_end(arguments)

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql) {
    sqlite3_stmt *statement;
    CHECK(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK, "%s: %s", sql,
          sqlite3_errmsg(db));
    return statement;
}

static void finish(sqlite3_stmt *statement) {
    CHECK(sqlite3_reset(statement) == SQLITE_OK, "%s: %s", sqlite3_sql(statement),
          sqlite3_errmsg(sqlite3_db_handle(statement)));
    sqlite3_finalize(statement);
}

void run(sqlite3 *db, const char *format, ...) {
    FORMAT_SQL(sql, format);
    CHECK(sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK, "%s: %s", sql, sqlite3_errmsg(db));
    sqlite3_free(sql);
}

int64_t query_integer(sqlite3 *db, const char *format, ...) {
    FORMAT_SQL(sql, format);
    sqlite3_stmt *query = prepare(db, sql);
    int64_t integer = sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int64(query, 0) : 0;
    finish(query);
    sqlite3_free(sql);
    return integer;
}

/* Reading a value may allocate, and so fail. */
static int digest_row(sqlite3_stmt *row, uint64_t *digest) {
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        int type = sqlite3_column_type(row, i);
        double number = type <= SQLITE_FLOAT ? sqlite3_column_double(row, i) : type;
        *digest = checksum(&number, sizeof number, *digest);
        if (type != SQLITE_TEXT && type != SQLITE_BLOB) continue;
        const void *bytes =
            type == SQLITE_TEXT ? sqlite3_column_text(row, i) : sqlite3_column_blob(row, i);
        if (!bytes && sqlite3_errcode(sqlite3_db_handle(row)) == SQLITE_NOMEM) return SQLITE_NOMEM;
        if (bytes) *digest = checksum(bytes, (size_t)sqlite3_column_bytes(row, i), *digest);
    }
    return SQLITE_OK;
}

int try_digest(sqlite3 *db, const char *sql, uint64_t *digest) {
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    while (code == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW)
        code = digest_row(statement, digest);
    int last = sqlite3_finalize(statement);
    return code == SQLITE_OK ? last : code;
}

bool try_on_damaged(sqlite3 *db, const char *sql, uint64_t *digest) {
    int code = try_digest(db, sql, digest);
    bool is_clear = code == SQLITE_CORRUPT
                        ? sqlite3_extended_errcode(db) == SQLITE_CORRUPT_VTAB &&
                              strstr(sqlite3_errmsg(db), "damaged")
                        : code == SQLITE_ERROR && strstr(sqlite3_errmsg(db), "t: ");
    CHECK(!code || is_clear, "%s: error %d: %s", sql, code, sqlite3_errmsg(db));
    return code == SQLITE_OK;
}

static uint64_t digest_of(sqlite3 *db, const char *format, ...) {
    uint64_t digest = 0;
    FORMAT_SQL(sql, format);
    CHECK(try_digest(db, sql, &digest) == SQLITE_OK, "%s: %s", sql, sqlite3_errmsg(db));
    sqlite3_free(sql);
    return digest;
}

/* Checking tables */

#define TABLE_NAMES "SELECT name FROM sqlite_schema WHERE sql LIKE '%USING vec%' ORDER BY name"

uint64_t digest_tables(sqlite3 *db) {
    uint64_t digest = digest_of(db, "SELECT name FROM sqlite_schema ORDER BY name");
    sqlite3_stmt *names = prepare(db, TABLE_NAMES);
    while (sqlite3_step(names) == SQLITE_ROW)
        digest = random_mix(digest) + digest_of(db, "SELECT rowid, * FROM \"%w\" ORDER BY rowid",
                                                (const char *)sqlite3_column_text(names, 0));
    finish(names);
    return digest;
}

/* A test may have dropped this trigger on purpose, which integrity-check would report. */
static bool lacks_trigger(sqlite3 *db, const char *name) {
    return query_integer(
        db, "SELECT sum(name = '%q_insert') > sum(name = '%q_delete') FROM sqlite_schema", name,
        name);
}

static void check_table(sqlite3 *db, const char *name) {
    if (!lacks_trigger(db, name))
        run(db, "INSERT INTO \"%w\"(\"%w\") VALUES ('integrity-check')", name, name);
    int64_t dim = query_integer(db, "SELECT vec_dim(v) FROM \"%w\" WHERE v IS NOT NULL", name);
    if (dim == 0) return;
    uint64_t found =
        digest_of(db, "SELECT rowid FROM \"%w\" WHERE v MATCH noise(0, %lld) LIMIT 20", name, dim);
    uint64_t sorted = digest_of(db,
                                "SELECT rowid FROM \"%w\" WHERE vec_norm(v) > 0 "
                                "ORDER BY 1 - vec_cosine(v, noise(0, %lld)), rowid LIMIT 20",
                                name, dim);
    CHECK(found == sorted, "a search of %s finds the wrong rows", name);
}

void check_tables(sqlite3 *db) {
    sqlite3_stmt *names = prepare(db, TABLE_NAMES);
    while (sqlite3_step(names) == SQLITE_ROW)
        check_table(db, (const char *)sqlite3_column_text(names, 0));
    finish(names);
}

/* Files and the cache */

Buffer file_read(const char *path) {
    Buffer bytes = {0};
    FILE *file = fopen(path, "rb");
    CHECK(file, "cannot read %s", path);
    while (!feof(file) && buffer_reserve(&bytes, BUFSIZ, &(Error){0}))
        bytes.size += fread(bytes.bytes + bytes.size, 1, BUFSIZ - 1, file);
    bytes.bytes[bytes.size] = '\0';
    fclose(file);
    return bytes;
}

void file_restore(const char *path, const Buffer *bytes) {
    static const char *const SUFFIXES[] = {"", "-journal", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        char name[256];
        snprintf(name, sizeof name, "%s%s", path, SUFFIXES[i]);
        unlink(name);
    }
    FILE *file = fopen(path, "wb");
    CHECK(file, "cannot write %s", path);
    if (bytes->size) fwrite(bytes->bytes, bytes->size, 1, file);
    CHECK(fclose(file) == 0, "cannot write %s", path);
}

void empty_cache(void) {
    cache_make_room(SIZE_MAX / 2);
}
