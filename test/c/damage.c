/* Damages each column, row and table among the shadow tables in many ways, under a cold and a warm
 * cache. A round takes a share of the ways, and its own rows and bytes.
 *
 * Nothing may crash or hang. A table that passes integrity-check is sound; so is one after rebuild,
 * which must succeed unless the user's own data is hit. Any table can be dropped. */
#include "../faults/database.h"
#include "base/checksum.h"
#include "codes/cache.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { SHARES = 10, SECONDS_ALLOWED = 60 };

static const char PATH[] = "damage.db";

/* Sealed, loose and removed rows, vectors in two pieces, and with a recall, lists. */
static const char SETUP[] =
    "CREATE VIRTUAL TABLE t USING vecsim(word TEXT PRIMARY KEY, v float[64], recall=%s);"
    "INSERT INTO t SELECT 'w' || i, noise(i, 64) FROM numbers LIMIT 260;"
    "INSERT INTO t SELECT 'x' || i, noise(-i, 64) FROM numbers LIMIT 4;"
    "DELETE FROM t WHERE rowid %% 50 = 12";

/* An index on an ordinary table, with stand-in rowids and a backlog. */
static const char CONTENT_SETUP[] =
    "CREATE TABLE docs(word TEXT PRIMARY KEY, v BLOB) WITHOUT ROWID;"
    "CREATE VIRTUAL TABLE t USING vecsim(content=docs, v float[64], recall=%s);"
    "INSERT INTO docs SELECT 'w' || i, noise(i, 64) FROM numbers LIMIT 260;"
    "INSERT INTO t(t) VALUES ('optimize');"
    "DELETE FROM docs WHERE word GLOB 'w?12';"
    "INSERT INTO t(t) VALUES ('optimize');"
    "INSERT INTO docs SELECT 'x' || i, noise(-i, 64) FROM numbers LIMIT 4;"
    "UPDATE docs SET v = noise(1000, 64) WHERE word = 'w5'";

static const char *const READS[] = {
    "SELECT * FROM t WHERE v MATCH noise(1, 64) LIMIT 5",
    "SELECT rowid FROM t WHERE v MATCH noise(2, 64) AND k = 3",
    "SELECT count(word) FROM t WHERE v MATCH noise(3, 64)",
    "SELECT word FROM t('w1 + w2') WHERE word > 'w2' AND k = 2",
    "SELECT * FROM t",
    "PRAGMA integrity_check",
};

/* The last two set off upkeep. */
static const char *const WRITES[] = {
    "UPDATE t SET v = noise(-rowid, 64) WHERE rowid % 40 = 1",
    "REPLACE INTO t VALUES ('w2', noise(0, 64))",
    "DELETE FROM t WHERE rowid % 7 < 2",
    "INSERT INTO t SELECT 'y' || i, noise(i + 500, 64) FROM numbers LIMIT 260",
};

static const char *const CONTENT_WRITES[] = {
    "REPLACE INTO docs VALUES ('w2', noise(0, 64))",
    "DELETE FROM docs WHERE word GLOB '*7'",
    "INSERT INTO t(t) VALUES ('optimize')",
};

/* New values for a column, whose old value is x. */
static const char *const VALUES[] = {
    "NULL",
    "0",
    "-1",
    "x + 1",
    "x - 1",
    "-x",
    "65536",
    "1 << 39",
    "9223372036854775807",
    "-9223372036854775808",
    "1e300",
    "'text'",
    "x''",
    "zeroblob(length(x))",
    "substr(x, 2)",
    "CAST(x || x'00000000' AS BLOB)",
    "neighbour",
    "scribble(x)",
    "forge(x, key)",
    "forge(forge(forge(forge(x, key), key), key), key)",
};

static Random chance;

/* scribble(blob) changes a few bytes. forge(blob, key) then makes the checksum right again. */
static void scribble(sqlite3_context *context, int count, sqlite3_value **arguments) {
    static const float FLOATS[] = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, -1, 0, 1e-45F};
    size_t size = (size_t)sqlite3_value_bytes(arguments[0]);
    if (size < sizeof(float) + sizeof(uint64_t)) return;
    uint8_t *bytes = memcpy(malloc(size), sqlite3_value_blob(arguments[0]), size);
    size -= sizeof(uint64_t);
    size_t reach = 1 + random_below(&chance, (uint32_t)size / 4); /* the start matters most */
    uint8_t *word = bytes + 4 * (size_t)random_below(&chance, (uint32_t)reach);
    if (random_below(&chance, 2))
        word[random_below(&chance, 4)] ^= (uint8_t)(1 << random_below(&chance, 8));
    else
        memcpy(word, &FLOATS[random_below(&chance, COUNT_OF(FLOATS))], sizeof(float));
    if (count == 2) {
        uint64_t sum = checksum(bytes, size, (uint64_t)sqlite3_value_int64(arguments[1]));
        memcpy(bytes + size, &sum, sizeof sum);
    }
    sqlite3_result_blob64(context, bytes, size + sizeof(uint64_t), free);
}

typedef struct {
    const Buffer *image;
    uint64_t digest; /* of the table when it is sound */
    bool content;    /* t is an index on docs */
    const char *shadow;
    char sql[512];
    bool forged;  /* integrity-check may miss it */
    bool fatal;   /* it hits the user's data, so rebuild may refuse */
    bool altered; /* it changes a table's columns, which rebuild does not undo */
} Damage;

static bool succeeds(sqlite3 *db, const char *sql) {
    return try_on_damaged(db, sql, &(uint64_t){0});
}

static void read_table(sqlite3 *db) {
    for (size_t i = 0; i < COUNT_OF(READS); i++) succeeds(db, READS[i]);
}

/* NULL if SQLite refuses the damage, as it does a second row with one id. */
static sqlite3 *open_damaged(const Damage *damage, Random seed, bool warm) {
    file_restore(PATH, damage->image);
    empty_cache();
    sqlite3 *db = database_open(PATH);
    sqlite3_create_function(db, "scribble", 1, SQLITE_UTF8, NULL, scribble, NULL, NULL);
    sqlite3_create_function(db, "forge", 2, SQLITE_UTF8, NULL, scribble, NULL, NULL);
    if (warm) read_table(db);
    chance = seed;
    int code = sqlite3_exec(db, damage->sql, NULL, NULL, NULL);
    if (code == SQLITE_OK) return db;
    CHECK(code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH, "%s", sqlite3_errmsg(db));
    database_close(db);
    return NULL;
}

/* A rebuild numbers the keys of a WITHOUT ROWID table afresh. */
static uint64_t digest_rows(sqlite3 *db) {
    uint64_t digest = 0;
    bool content = query_integer(db, "SELECT 1 FROM sqlite_schema WHERE name = 'docs'");
    if (!content) return digest_tables(db);
    CHECK(!try_digest(db, "SELECT * FROM t ORDER BY word", &digest), "%s", sqlite3_errmsg(db));
    return digest;
}

static void check_mending(sqlite3 *db, const Damage *damage) {
    if (succeeds(db, "INSERT INTO t(t) VALUES ('integrity-check')") && !damage->forged) {
        empty_cache();
        check_tables(db);
    }
    if (!succeeds(db, "INSERT INTO t(t) VALUES ('rebuild')")) {
        CHECK(damage->fatal || strstr(sqlite3_errmsg(db), "upgrade"), "%s", sqlite3_errmsg(db));
        return;
    }
    check_tables(db);
    CHECK(damage->fatal || digest_rows(db) == damage->digest, "rebuild changed the rows");
}

/* The triggers on docs fail with SQLite's own errors, if their tables are gone or changed. */
static void write_table(sqlite3 *db, const Damage *damage) {
    for (size_t i = 0; !damage->content && i < COUNT_OF(WRITES); i++) succeeds(db, WRITES[i]);
    for (size_t i = 0; damage->content && i < COUNT_OF(CONTENT_WRITES); i++)
        if (strstr(CONTENT_WRITES[i], "docs") && strstr("t_log t_keys", damage->shadow))
            sqlite3_exec(db, CONTENT_WRITES[i], NULL, NULL, NULL);
        else
            succeeds(db, CONTENT_WRITES[i]);
}

/* Only the state tells which of the indexes on docs is ours. */
static void check_dropping(sqlite3 *db, const Damage *damage) {
    run(db, "DROP TABLE t");
    if (!strncmp(damage->sql, "UPDATE t_vecstate", 17)) run(db, "DROP TABLE IF EXISTS docs");
    CHECK(query_integer(db, "SELECT count(*) FROM sqlite_schema WHERE name <> 'docs'") == 0,
          "tables are left");
    database_close(db);
}

/* Without a cache, every search streams the codes, as the first one of a large table does. */
static void try_damage(const Damage *damage) {
    static int trials;
    if (trials++ % SHARES != test_round() % SHARES) return;
    Random seed = {random_mix((uint64_t)trials * ROUNDS + (uint64_t)test_round())};
    int cache_mb = cache_limit_mb();
    for (int warm = 0; warm < 2; warm++) {
        describe_trial("%s, with a %s cache", damage->sql, warm ? "warm" : "cold");
        alarm(SECONDS_ALLOWED);
        sqlite3 *db = open_damaged(damage, seed, warm);
        if (!db) return;
        cache_set_limit_mb(warm ? cache_mb : 0);
        read_table(db);
        cache_set_limit_mb(cache_mb);
        read_table(db);
        if (!damage->altered) check_mending(db, damage);
        database_close(db);

        db = open_damaged(damage, seed, warm);
        write_table(db, damage);
        read_table(db);
        check_dropping(db, damage);
    }
}

#define TRY(damage, ...)                                                                           \
    (sqlite3_snprintf(sizeof(damage).sql, (damage).sql, __VA_ARGS__), try_damage(&(damage)))

static int64_t any_row(sqlite3 *db, const char *shadow, Random *random) {
    return query_integer(db, "SELECT rowid FROM %s LIMIT 1 OFFSET %u %% (SELECT count(*) FROM %s)",
                         shadow, random_below(random, 1 << 30), shadow);
}

static void damage_column(sqlite3 *db, Damage damage, const char *column, Random *random) {
    const char *shadow = damage.shadow;
    for (size_t i = 0; i < COUNT_OF(VALUES); i++) {
        damage.forged = strstr(VALUES[i], "forge");
        int64_t row = any_row(db, shadow, random);
        TRY(damage,
            "UPDATE %s SET %s = (SELECT %s FROM (SELECT %s x, rowid key FROM %s WHERE rowid = "
            "%lld), "
            "(SELECT %s neighbour FROM %s WHERE rowid = %lld)) WHERE rowid = %lld",
            shadow, column, VALUES[i], column, shadow, row, column, shadow,
            any_row(db, shadow, random), row);
    }
    damage.altered = true;
    TRY(damage, "ALTER TABLE %s RENAME %s TO other", shadow, column);
}

static void damage_shadow(sqlite3 *db, Damage damage, Random *random) {
    const char *shadow = damage.shadow;
    CHECK(query_integer(db, "SELECT count(*) FROM %s", shadow), "%s is empty", shadow);
    damage.fatal = strstr("t_rows t_vectors t_rests", shadow);
    TRY(damage, "DELETE FROM %s WHERE rowid = %lld", shadow, any_row(db, shadow, random));
    TRY(damage, "DELETE FROM %s WHERE rowid >= %lld", shadow, any_row(db, shadow, random));
    TRY(damage, "DELETE FROM %s", shadow);
    TRY(damage, "INSERT INTO %s DEFAULT VALUES", shadow);
    TRY(damage, "DROP TABLE %s", shadow);

    sqlite3_stmt *columns;
    sqlite3_prepare_v2(db, "SELECT name FROM pragma_table_info(?)", -1, &columns, NULL);
    sqlite3_bind_text(columns, 1, shadow, -1, SQLITE_STATIC);
    while (sqlite3_step(columns) == SQLITE_ROW)
        damage_column(db, damage, (const char *)sqlite3_column_text(columns, 0), random);
    sqlite3_finalize(columns);
}

static void damage_table(bool content, const char *recall) {
    file_restore("sound.db", &(Buffer){0});
    sqlite3 *db = database_open("sound.db");
    run(db, content ? CONTENT_SETUP : SETUP, recall);
    Buffer image = file_read("sound.db");
    Damage damage = {.image = &image, .digest = digest_rows(db), .content = content};
    Random random = {(uint64_t)test_round()};
    sqlite3_stmt *shadows;
    sqlite3_prepare_v2(db,
                       "SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 't_*' "
                       "AND name <> 't_vecmodel'",
                       -1, &shadows, NULL);
    while (sqlite3_step(shadows) == SQLITE_ROW) {
        damage.shadow = (const char *)sqlite3_column_text(shadows, 0);
        damage_shadow(db, damage, &random);
    }
    CHECK(damage.shadow, "no shadow tables");
    sqlite3_finalize(shadows);
    database_close(db);
    buffer_free(&image);
}

int main(void) {
    damage_table(false, "1");
    damage_table(false, "0.9");
    damage_table(true, "0.9");
    return 0;
}
