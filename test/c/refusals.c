/* Runs one-row writes in a transaction while the application restricts the connection: by each
 * limit at many values, by an authorizer that denies or ignores each thing that it is asked, and by
 * dropping each shadow table. A restriction comes at once, or after the same writes have succeeded.
 *
 * The table must stay sound, and hold exactly the rows of an ordinary table that was given the
 * statements that succeeded. */
#include "../faults/database.h"

#include <string.h>

static const char PATH[] = "refusals.db";

#define COLUMNS "id INTEGER PRIMARY KEY, word TEXT UNIQUE"
#define FILL "INSERT INTO t SELECT i, 'w' || i, noise(i, 64) FROM numbers LIMIT 248"

/* Each runs twice, with its own number for the ?. The tail is sealed during the second turn. */
static const char *const WRITES[] = {
    "INSERT INTO t VALUES (1000 + ?1, 'a' || ?1, noise(-?1, 64))",
    "INSERT INTO t VALUES (2000 + ?1, 'b' || ?1, NULL)",
    "UPDATE t SET v = noise(500 + ?1, 64) WHERE id = 2000 + ?1",
    "UPDATE t SET v = noise(600 + ?1, 64) WHERE id = 10 + ?1",
    "UPDATE t SET id = 3000 + ?1 WHERE id = 20 + ?1",
    "REPLACE INTO t VALUES (30 + ?1, 'w4' || ?1, noise(700 + ?1, 64))",
    "DELETE FROM t WHERE id = ?1",
    "INSERT OR IGNORE INTO t VALUES (99, 'c', noise(?1, 64))",
};

typedef struct {
    enum { UNRESTRICTED, LIMIT, AUTHORIZER, DROP } kind;
    int what;      /* the limit, or the authorizer's action */
    int value;     /* the limit's, or the authorizer's answer */
    char name[64]; /* the table, or what the authorizer answers for; empty for everything */
} Restriction;

static Restriction questions[200];
static size_t question_count;
static Buffer image;

static int authorize(void *context, int action, const char *table, const char *column,
                     const char *schema, const char *trigger) {
    (void)schema, (void)trigger;
    const Restriction *rule = context;
    Restriction asked = {AUTHORIZER, action, 0, ""};
    snprintf(asked.name, sizeof asked.name, "%s.%s", table ? table : "", column ? column : "");
    if (rule->kind == AUTHORIZER)
        return action == rule->what && (!*rule->name || !strcmp(asked.name, rule->name))
                   ? rule->value
                   : SQLITE_OK;
    for (size_t i = 0; i < question_count; i++)
        if (!memcmp(&questions[i], &asked, sizeof asked)) return SQLITE_OK;
    CHECK(question_count < COUNT_OF(questions), "too many questions");
    questions[question_count++] = asked;
    return SQLITE_OK;
}

static int allow_all(void *context, int action, const char *table, const char *column,
                     const char *schema, const char *trigger) {
    (void)context, (void)action, (void)table, (void)column, (void)schema, (void)trigger;
    return SQLITE_OK;
}

static void impose(sqlite3 *db, const Restriction *restriction) {
    if (restriction->kind == LIMIT)
        sqlite3_limit(db, restriction->what, restriction->value);
    else if (restriction->kind == DROP)
        run(db, "CREATE TABLE kept AS SELECT * FROM %s; DROP TABLE %s", restriction->name,
            restriction->name);
    else
        sqlite3_set_authorizer(db, authorize, (void *)restriction);
}

static void lift(sqlite3 *db, const Restriction *restriction, const char *definition) {
    if (restriction->kind == LIMIT) sqlite3_limit(db, restriction->what, INT32_MAX);
    if (restriction->kind == DROP)
        run(db, "%s; INSERT INTO %s SELECT * FROM kept", definition, restriction->name);
    /* Merely removing the authorizer would keep the statements that it has emptied. */
    sqlite3_set_authorizer(db, allow_all, NULL);
}

static int try_write(sqlite3 *db, const char *sql, int turn) {
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    if (code != SQLITE_OK) return code;
    sqlite3_bind_int(statement, 1, turn);
    sqlite3_step(statement);
    return sqlite3_finalize(statement);
}

static uint64_t digest_rows(sqlite3 *db) {
    uint64_t digest = 0;
    CHECK(!try_digest(db, "SELECT * FROM t ORDER BY id", &digest), "%s", sqlite3_errmsg(db));
    return digest;
}

static char *definition_of(sqlite3 *db, const char *name) {
    sqlite3_stmt *query;
    sqlite3_prepare_v2(db, "SELECT sql FROM sqlite_schema WHERE name = ?", -1, &query, NULL);
    sqlite3_bind_text(query, 1, name, -1, SQLITE_STATIC);
    sqlite3_step(query);
    char *definition = sqlite3_mprintf("%s", sqlite3_column_text(query, 0));
    sqlite3_finalize(query);
    return definition;
}

/* Returns how many writes failed. An ignored write may also succeed by changing no row. SQLite ends
 * the transaction if a statement outgrows the limit on its steps, which it takes for lack of
 * memory. */
static int try_restriction(sqlite3 *twin, const Restriction *restriction, int from_turn) {
    describe_trial("restriction %d: %d %s = %d, from turn %d", restriction->kind, restriction->what,
                   restriction->name, restriction->value, from_turn);
    file_restore(PATH, &image);
    sqlite3 *db = database_open(PATH);
    char *definition = definition_of(db, restriction->name);
    int failures = 0;
    run(db, "BEGIN");
    run(twin, "BEGIN");
    for (int turn = 1; turn <= 2; turn++) {
        if (turn == from_turn) impose(db, restriction);
        for (size_t i = 0; i < COUNT_OF(WRITES) && !sqlite3_get_autocommit(db); i++) {
            int64_t changes = sqlite3_total_changes64(db);
            if (try_write(db, WRITES[i], turn) != SQLITE_OK)
                failures++;
            else if (sqlite3_total_changes64(db) != changes)
                CHECK(try_write(twin, WRITES[i], turn) == SQLITE_OK, "%s", sqlite3_errmsg(twin));
        }
    }
    lift(db, restriction, definition);
    if (sqlite3_get_autocommit(db)) {
        CHECK(restriction->what == SQLITE_LIMIT_VDBE_OP, "the transaction is lost");
        run(twin, "ROLLBACK; BEGIN");
    } else {
        run(db, "COMMIT");
    }
    CHECK(digest_rows(db) == digest_rows(twin), "the rows are wrong");
    check_tables(db);
    run(twin, "ROLLBACK");
    sqlite3_free(definition);
    database_close(db);
    return failures;
}

static int try_early_and_late(sqlite3 *twin, Restriction restriction) {
    return try_restriction(twin, &restriction, 1) + try_restriction(twin, &restriction, 2);
}

static void sweep_limits(sqlite3 *twin) {
    static const int LIMITS[] = {SQLITE_LIMIT_SQL_LENGTH,      SQLITE_LIMIT_COLUMN,
                                 SQLITE_LIMIT_EXPR_DEPTH,      SQLITE_LIMIT_VDBE_OP,
                                 SQLITE_LIMIT_VARIABLE_NUMBER, SQLITE_LIMIT_LENGTH};
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++) {
        bool is_length = LIMITS[i] == SQLITE_LIMIT_LENGTH;
        int value = 1, failures = 0;
        for (int last = 1; last || (is_length && value < 30000); value += 1 + value / 2) {
            last = try_early_and_late(twin, (Restriction){LIMIT, LIMITS[i], value, ""});
            failures += last;
            CHECK(!last || value < 1000, "a limit of %d stops writes", value);
        }
        CHECK(failures, "limit %d never stops a write", LIMITS[i]);
    }
}

/* To ignore a column of t itself changes what a statement means. */
static void sweep_authorizers(sqlite3 *twin) {
    CHECK(try_early_and_late(twin, (Restriction){.kind = UNRESTRICTED}) == 0,
          "a write fails by itself");
    CHECK(question_count > 30, "only %zu questions", question_count);
    uint64_t actions = 0;
    for (size_t i = 0; i < question_count; i++) {
        Restriction rule = questions[i];
        rule.value = SQLITE_DENY;
        int failures = try_early_and_late(twin, rule);
        CHECK(rule.what != SQLITE_PRAGMA || !failures, "writes need a PRAGMA");
        rule.value = SQLITE_IGNORE;
        bool is_own = !strncmp(rule.name, "t.", 2) || rule.what == SQLITE_FUNCTION;
        if (!is_own || rule.what == SQLITE_INSERT) try_early_and_late(twin, rule);
        if (!(actions >> rule.what & 1))
            try_early_and_late(twin, (Restriction){AUTHORIZER, rule.what, SQLITE_DENY, ""});
        actions |= UINT64_C(1) << rule.what;
    }
}

static void sweep_drops(sqlite3 *twin) {
    static const char *const SHADOWS[] = {"state",  "vecstate", "rows",  "vectors", "rests",
                                          "chunks", "centres",  "codes", "changes", "homes"};
    for (size_t i = 0; i < COUNT_OF(SHADOWS); i++) {
        Restriction drop = {.kind = DROP};
        snprintf(drop.name, sizeof drop.name, "t_%s", SHADOWS[i]);
        CHECK(try_early_and_late(twin, drop), "no write needs %s", drop.name);
    }
}

int main(void) {
    sqlite3 *db = database_open(PATH), *twin = database_open(":memory:");
    run(db, "CREATE VIRTUAL TABLE t USING vecsim(" COLUMNS ", v float[64]);" FILL);
    run(twin, "CREATE TABLE t(" COLUMNS ", v);" FILL);
    database_close(db);
    image = file_read(PATH);
    sweep_limits(twin);
    sweep_authorizers(twin);
    sweep_drops(twin);
    database_close(twin);
    buffer_free(&image);
    return 0;
}
