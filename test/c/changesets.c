/* Changesets on an ordinary table keep the replica's index right, though its cache is warm and its
 * writer lacks the module. The session watches that table alone, or the index's tables too. */
#define SQLITE_ENABLE_SESSION
#include "../faults/database.h"

static const char *const TABLES[] = {
    "(id INTEGER PRIMARY KEY, v BLOB)",
    "(id TEXT PRIMARY KEY, v BLOB)",
    "(id TEXT, v BLOB, PRIMARY KEY(id)) WITHOUT ROWID",
};

static const char OPTIMIZE[] = "INSERT INTO t(t) VALUES ('optimize')";

static const char *const WRITES[] = {
    "INSERT INTO docs VALUES (0, noise(0, 16))",
    "UPDATE docs SET v = noise(id + 5000, 16) WHERE id % 9 = 0",
    OPTIMIZE,
    "UPDATE docs SET id = id + 1000 WHERE id % 11 = 1",
    "REPLACE INTO docs SELECT i + 280, noise(-i, 16) FROM numbers LIMIT 40",
    "INSERT INTO t(t) VALUES ('rebuild')",
    "DELETE FROM docs WHERE id % 3 = 0",
};

static int abort_on_conflict(void *unused, int conflict, sqlite3_changeset_iter *change) {
    (void)unused, (void)conflict, (void)change;
    return SQLITE_CHANGESET_ABORT;
}

/* Runs the SQL on the primary, and applies its changes to the replica's file. */
static void ship(sqlite3 *primary, const char *watched, const char *sql) {
    sqlite3_session *session;
    CHECK(!sqlite3session_create(primary, "main", &session) &&
              !sqlite3session_attach(session, watched),
          "no session");
    run(primary, "%s", sql);
    void *changes;
    int size;
    sqlite3 *writer = database_open("replica.db");
    CHECK(!sqlite3_drop_modules(writer, NULL) &&
              !sqlite3session_changeset(session, &size, &changes) &&
              !sqlite3changeset_apply(writer, size, changes, NULL, abort_on_conflict, NULL),
          "%s", sqlite3_errmsg(writer));
    database_close(writer);
    sqlite3_free(changes);
    sqlite3session_delete(session);
}

static uint64_t digest_ranking(sqlite3 *db) {
    uint64_t digest = 0;
    CHECK(!try_digest(db, "SELECT id, distance FROM t WHERE v MATCH noise(0, 16)", &digest), "%s",
          sqlite3_errmsg(db));
    return digest;
}

static void try_table(const char *columns, const char *watched) {
    file_restore("primary.db", &(Buffer){0});
    sqlite3 *primary = database_open("primary.db");
    run(primary,
        "CREATE TABLE docs%s; INSERT INTO docs SELECT i, noise(i, 16) FROM numbers LIMIT 300;"
        "CREATE VIRTUAL TABLE t USING vecsim(content=docs, v float[16], recall=0.9)",
        columns);
    Buffer image = file_read("primary.db");
    file_restore("replica.db", &image);
    sqlite3 *replica = database_open("replica.db");
    for (size_t i = 0; i < COUNT_OF(WRITES); i++) {
        describe_trial("%s, watching %s: %s", columns, watched ? watched : "all", WRITES[i]);
        ship(primary, watched, WRITES[i]);
        if (watched && i % 2) run(replica, OPTIMIZE);
        CHECK(digest_ranking(replica) == digest_ranking(primary), "the searches differ");
        check_tables(replica);
    }
    buffer_free(&image);
    database_close(primary);
    database_close(replica);
}

int main(void) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        try_table(TABLES[i], "docs");
        try_table(TABLES[i], NULL);
    }
    return 0;
}
