/* Damages each column, row and table among the shadow tables that sqlite-vec wrote, under a cold
 * and a warm cache. A round takes a share of the ways, and its own rows.
 *
 * Nothing may crash or hang. A table that passes integrity-check can be migrated, and keeps the
 * rows that it showed. A migration that fails changes nothing. Any table can be dropped. */
#include "../faults/database.h"

#include <unistd.h>

enum { SHARES = 3, SECONDS_ALLOWED = 60 };

static const char PATH[] = "vec0_damage.db";

/* A column's first search reads the vectors, its second codes them, and the third uses the codes.
 */
static const char *const READS[] = {
    "SELECT * FROM t WHERE v MATCH noise(1, 4) LIMIT 5",
    "SELECT word FROM t WHERE v MATCH noise(2, 4) AND k = 3 AND shelf = 1 AND label > 'x'",
    "SELECT count(note) FROM t WHERE v MATCH noise(3, 4)",
    "SELECT word FROM t WHERE bits MATCH x'0f' AND k = 3",
    "SELECT word FROM t WHERE bits MATCH x'f0' AND k = 3 AND sold = 1",
    "SELECT * FROM t",
    "PRAGMA integrity_check",
};

/* New values for a column, whose old value is x. */
static const char *const VALUES[] = {
    "NULL",
    "0",
    "-1",
    "x + 1",
    "1 << 31",
    "9223372036854775807",
    "-9223372036854775808",
    "1e300",
    "'text'",
    "x''",
    "zeroblob(length(x))",
    "substr(x, 2)",
    "substr(x, 1, length(x) / 2)",
    "CAST(x || x'00000000' AS BLOB)",
    "CAST(x'ffffff7f' || x AS BLOB)",
    "CAST(x'ffffffff' || x AS BLOB)",
};

static int migrated, refused;

static void read_table(sqlite3 *db) {
    for (size_t i = 0; i < COUNT_OF(READS); i++) try_on_damaged(db, READS[i], &(uint64_t){0});
}

static void check_migrating(sqlite3 *db) {
    uint64_t before = 0, after = 0, ignored = 0;
    empty_cache(); /* it does not follow what this connection does to the shadow tables */
    bool readable = try_on_damaged(db, "SELECT * FROM t ORDER BY rowid", &before);
    bool sound = try_on_damaged(db, "INSERT INTO t(t) VALUES ('integrity-check')", &ignored);
    Buffer file = file_read(PATH);
    if (try_on_damaged(db, "INSERT INTO t(t) VALUES ('migrate')", &ignored)) {
        CHECK(readable && try_on_damaged(db, "SELECT * FROM t ORDER BY rowid", &after) &&
                  before == after,
              "migrating changed the rows");
        check_tables(db);
        migrated++;
    } else {
        CHECK(!sound, "%s", sqlite3_errmsg(db));
        Buffer now = file_read(PATH);
        CHECK(buffer_equal(&file, &now), "a migration that failed changed the file");
        buffer_free(&now);
        refused++;
    }
    buffer_free(&file);
}

/* Takes over the SQL, which SQLite may refuse, as it does a second row with one id. */
static void try_damage(const Buffer *image, char *sql) {
    static int trials;
    bool chosen = trials++ % SHARES == test_round() % SHARES;
    for (int warm = 0; chosen && warm < 2; warm++) {
        describe_trial("%s, with a %s cache", sql, warm ? "warm" : "cold");
        alarm(SECONDS_ALLOWED);
        file_restore(PATH, image);
        empty_cache();
        sqlite3 *db = database_open(PATH);
        if (warm) read_table(db);
        if (sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK) {
            read_table(db);
            check_migrating(db);
            run(db, "DROP TABLE t");
        }
        database_close(db);
    }
    sqlite3_free(sql);
}

static int64_t any_row(sqlite3 *db, const char *shadow, Random *random) {
    return query_integer(db,
                         "SELECT _rowid_ FROM %s LIMIT 1 OFFSET %u %% (SELECT count(*) FROM %s)",
                         shadow, random_below(random, 1 << 30), shadow);
}

static void damage_column(sqlite3 *db, const Buffer *image, const char *shadow, const char *column,
                          Random *random) {
    for (size_t i = 0; i < COUNT_OF(VALUES); i++)
        try_damage(image, sqlite3_mprintf("UPDATE %s SET %s = (SELECT %s FROM (SELECT %s.%s AS x)) "
                                          "WHERE _rowid_ = %lld",
                                          shadow, column, VALUES[i], shadow, column,
                                          any_row(db, shadow, random)));
    try_damage(image, sqlite3_mprintf("ALTER TABLE %s RENAME %s TO other", shadow, column));
}

static void damage_shadow(sqlite3 *db, const Buffer *image, const char *shadow, Random *random) {
    try_damage(image, sqlite3_mprintf("DELETE FROM %s WHERE _rowid_ = %lld", shadow,
                                      any_row(db, shadow, random)));
    try_damage(image, sqlite3_mprintf("DELETE FROM %s", shadow));
    try_damage(image, sqlite3_mprintf("INSERT INTO %s DEFAULT VALUES", shadow));
    try_damage(image, sqlite3_mprintf("DROP TABLE %s", shadow));
}

int main(void) {
    Buffer image = file_read(FIXTURES "/sqlite-vec.db");
    file_restore("vec0_sound.db", &image);
    sqlite3 *db = database_open("vec0_sound.db");
    Random random = {(uint64_t)test_round()};
    sqlite3_stmt *columns;
    sqlite3_prepare_v2(
        db,
        "SELECT s.name, c.name, c.cid FROM sqlite_schema s, pragma_table_info(s.name) c "
        "WHERE s.name GLOB 't_*'",
        -1, &columns, NULL);
    while (sqlite3_step(columns) == SQLITE_ROW) {
        const char *shadow = (const char *)sqlite3_column_text(columns, 0);
        if (sqlite3_column_int(columns, 2) == 0) damage_shadow(db, &image, shadow, &random);
        damage_column(db, &image, shadow, (const char *)sqlite3_column_text(columns, 1), &random);
    }
    CHECK(migrated > 20 && refused > 20, "%d were migrated and %d refused", migrated, refused);
    sqlite3_finalize(columns);
    database_close(db);
    buffer_free(&image);
    return 0;
}
