/* Changesets of the session extension keep a replica's searches fresh, though its cache is warm.
 * The replica starts as a copy, or as a table that was declared alike. */
#define SQLITE_ENABLE_SESSION
#include "../faults/database.h"

static const char CREATE[] =
    "CREATE VIRTUAL TABLE t USING vecsim(word TEXT UNIQUE, v float[16], recall=%s)";

/* With a recall, these build an index, split its lists, and drop it. */
static const char *const WRITES[] = {
    "INSERT INTO t SELECT 'a' || i, noise(i, 16) FROM numbers LIMIT 20",
    "INSERT INTO t VALUES ('nearest', noise(0, 16))",
    "INSERT INTO t SELECT 'b' || i, noise(-i, 16) FROM numbers LIMIT 900",
    "DELETE FROM t WHERE word = 'nearest'",
    "UPDATE t SET v = noise(rowid + 5000, 16) WHERE rowid % 4 = 0",
    "REPLACE INTO t VALUES ('a3', noise(0, 16))",
    "INSERT INTO t(t) VALUES ('optimize')",
    "INSERT INTO t(t) VALUES ('recall=0.8')",
    "DELETE FROM t WHERE rowid > 9",
};

static int refuse_conflict(void *unused, int conflict, sqlite3_changeset_iter *change) {
    (void)unused, (void)conflict, (void)change;
    return SQLITE_CHANGESET_ABORT;
}

static void replicate(sqlite3 *primary, sqlite3 *replica, const char *sql) {
    sqlite3_session *session;
    void *changeset;
    int size;
    CHECK(!sqlite3session_create(primary, "main", &session), "no session");
    CHECK(!sqlite3session_attach(session, NULL), "no tables");
    run(primary, "%s", sql);
    CHECK(!sqlite3session_changeset(session, &size, &changeset), "no changeset");
    CHECK(!sqlite3changeset_apply(replica, size, changeset, NULL, refuse_conflict, NULL),
          "a clash");
    sqlite3_free(changeset);
    sqlite3session_delete(session);
}

static uint64_t digest_search(sqlite3 *db) {
    uint64_t digest = 0;
    CHECK(!try_digest(db, "SELECT word, distance FROM t WHERE v MATCH noise(0, 16) AND k = 9",
                      &digest),
          "%s", sqlite3_errmsg(db));
    return digest;
}

static void try_replica(const char *recall, bool copied) {
    file_restore("primary.db", &(Buffer){0});
    sqlite3 *primary = database_open("primary.db");
    run(primary, CREATE, recall);
    Buffer image = copied ? file_read("primary.db") : (Buffer){0};
    file_restore("replica.db", &image);
    sqlite3 *replica = database_open("replica.db");
    if (!copied) run(replica, CREATE, recall);
    for (size_t i = 0; i < COUNT_OF(WRITES); i++) {
        describe_trial("recall %s, %s: %s", recall, copied ? "copied" : "declared", WRITES[i]);
        replicate(primary, replica, WRITES[i]);
        CHECK(digest_search(replica) == digest_search(primary), "the searches differ");
        CHECK(digest_tables(replica) == digest_tables(primary), "the rows differ");
        check_tables(replica);
    }
    buffer_free(&image);
    database_close(primary);
    database_close(replica);
}

/* Each training has other words, in another order and dimension. */
static void try_model(void) {
    static const char TABLE[] =
        "CREATE VIRTUAL TABLE t USING vecsim(word TEXT PRIMARY KEY, v float[])";
    sqlite3 *primary = database_open(":memory:"), *replica = database_open(":memory:");
    run(primary, TABLE);
    run(replica, TABLE);
    for (int dim = 3; dim < 6; dim++) {
        char *train = sqlite3_mprintf(
            "INSERT INTO t(t) SELECT vec_train('word' || char(97 + i * %d %% 23) || ' tea', "
            "json_object('task', 'search', 'dim', %d)) FROM (SELECT i FROM numbers LIMIT 20)",
            dim, dim);
        describe_trial("%s", train);
        replicate(primary, replica, train);
        uint64_t digests[2] = {0};
        for (int i = 0; i < 2; i++)
            CHECK(!try_digest(
                      i ? replica : primary,
                      "SELECT word, distance FROM t WHERE v MATCH vec_embed('t', 'wrodd teas')",
                      &digests[i]),
                  "no search");
        CHECK(digests[0] && digests[0] == digests[1], "the searches differ");
        check_tables(replica);
        sqlite3_free(train);
    }
    database_close(primary);
    database_close(replica);
}

int main(void) {
    try_model();
    for (int copied = 0; copied < 2; copied++) {
        try_replica("1", copied);
        try_replica("0.9", copied);
    }
    return 0;
}
