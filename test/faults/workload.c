#include "workload.h"

enum { DIM = 8, IDS = 900 };

void workload_create(const char *path, const char *journal_mode, double recall) {
    file_restore(path, &(Buffer){0});
    sqlite3 *db = database_open(path);
    run(db,
        "PRAGMA journal_mode = %s;"
        "CREATE TABLE commits AS SELECT 0 AS n;"
        "CREATE TABLE twin(id INTEGER PRIMARY KEY, tag INTEGER, v BLOB);"
        "CREATE VIRTUAL TABLE t USING vecsim("
        "  id INTEGER PRIMARY KEY, tag INTEGER INDEXED, v float[%d], recall=%f);"
        "INSERT INTO twin SELECT i, i %% 7, noise(i, %d) FROM numbers LIMIT %d;"
        "INSERT INTO t SELECT * FROM twin;"
        "CREATE VIRTUAL TABLE near USING vecsim(content=twin, v float[%d], recall=%f)",
        journal_mode, DIM, recall, DIM, IDS / 2, DIM, recall);
    database_close(db);
}

/* Most changes are small. A large one seals chunks, or wears them out. */
static void change(sqlite3 *db, const char *table, Random random) {
    uint32_t count = 1 + random_below(&random, random_below(&random, 4) ? 4 : IDS / 6);
    uint32_t first = random_below(&random, IDS), last = first + count - 1;
    uint32_t seed = random_below(&random, 1 << 30);
    switch (random_below(&random, 4)) {
    case 0: run(db, "DELETE FROM %s WHERE id BETWEEN %u AND %u", table, first, last); break;
    case 1:
        run(db, "UPDATE %s SET v = noise(id + %u, %d) WHERE id BETWEEN %u AND %u", table, seed, DIM,
            first, last);
        break;
    default:
        run(db, "REPLACE INTO %s SELECT i + %u, i %% 7, noise(i + %u, %d) FROM numbers LIMIT %u",
            table, first, seed, DIM, count);
    }
}

int64_t workload_commits(sqlite3 *db) {
    return query_integer(db, "SELECT n FROM commits");
}

/* The writer searches too, which puts codes in the shared cache that may never be committed. */
int64_t workload_write(sqlite3 *db, Random *random) {
    run(db, "BEGIN IMMEDIATE");
    int64_t commits = workload_commits(db);
    for (uint32_t left = 1 + random_below(random, 3); left--;) {
        Random both = {random_next(random)};
        change(db, "t", both);
        change(db, "twin", both);
    }
    if (random_below(random, 4) == 0) workload_check_searches(db, random);
    if (random_below(random, 20) == 0) run(db, "INSERT INTO t(t) VALUES ('optimize')");
    if (random_below(random, 8) == 0) run(db, "INSERT INTO near(near) VALUES ('optimize')");
    bool keep = random_below(random, 8) != 0;
    run(db, keep ? "UPDATE commits SET n = n + 1; COMMIT" : "ROLLBACK");
    return commits + keep;
}

static void check_searches(sqlite3 *db, const char *table, Random *random) {
    const char *filter = random_below(random, 2) ? "tag < 3" : "1";
    uint32_t seed = random_below(random, 1 << 30);
    CHECK(query_integer(db,
                        "SELECT (SELECT group_concat(id) FROM (SELECT id FROM %s WHERE %s "
                        "          AND v MATCH noise(%u, %d) LIMIT 10)) IS "
                        "       (SELECT group_concat(id) FROM (SELECT id FROM twin WHERE %s "
                        "          ORDER BY 1 - vec_cosine(v, noise(%u, %d)), id LIMIT 10))",
                        table, filter, seed, DIM, filter, seed, DIM),
          "an exact search of %s differs from the twin", table);
    CHECK(query_integer(db,
                        "SELECT count(*) = 3 FROM %s t CROSS JOIN twin USING (id) "
                        "WHERE t.v MATCH noise(%u, %d) AND k = 3 "
                        "AND similarity = vec_cosine(twin.v, noise(%u, %d))",
                        table, seed, DIM, seed, DIM),
          "a search of %s for k rows finds some that the twin lacks", table);
}

void workload_check_searches(sqlite3 *db, Random *random) {
    check_searches(db, "t", random);
    check_searches(db, "near", random);
}

static void check_each_row_is_found(sqlite3 *db, const char *table) {
    int64_t lost = query_integer(db,
                                 "SELECT count(*) FROM twin WHERE (id, tag, v) IS NOT "
                                 "(SELECT id, tag, v FROM %s t WHERE t.v MATCH twin.v LIMIT 1)",
                                 table);
    CHECK(lost == 0, "%lld rows are not found in %s", (long long)lost, table);
}

void workload_check_all(sqlite3 *db) {
    check_tables(db);
    CHECK(query_integer(db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), "SQLite");
    CHECK(query_integer(db, "SELECT (SELECT count(*) FROM t) = (SELECT count(*) FROM twin)"),
          "t and its twin differ in size");
    check_each_row_is_found(db, "t");
    check_each_row_is_found(db, "near");
}
