/* Models, through every function that reads one. The checksum is made right first, as a forger
 * would make it, so that the checks behind it are reached. */
#include "base/checksum.h"
#include "vecsim.h"

#include "target.h"

enum { CHECKSUM_AT = 16, BODY_AT = 24 };

static sqlite3_stmt *prepare(const char *sql) {
    static sqlite3 *db;
    sqlite3_stmt *statement;
    if (!db && sqlite3_open(":memory:", &db) == SQLITE_OK)
        sqlite3_exec(db, "CREATE VIRTUAL TABLE t USING vecsim(word TEXT PRIMARY KEY, v float[])",
                     NULL, NULL, NULL);
    CHECK(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    return statement;
}

static void seed(Random *random, Buffer *input) {
    Buffer options = {0};
    append_text(&options, "{\"dim\": 2, \"epochs\": 2, \"resumable\": true, ");
    APPEND_ANY(random, &options, "\"tied\": true}", "\"stopwords\": [\"a\"]}", "\"window\": 0}",
               "\"tokenizer\": \"whitespace\"}", "\"tokenizer\": \"porter ascii\"}",
               "\"task\": \"search\"}", "\"subwords\": true, \"phrases\": true}");
    sqlite3_stmt *train =
        prepare("SELECT vec_train(column1, ?) FROM (VALUES ('a cat saw'), ('cats saw a dog'))");
    sqlite3_bind_text(train, 1, (char *)options.bytes, (int)options.size, deallocate);
    CHECK(sqlite3_step(train) == SQLITE_ROW, "%s", sqlite3_errmsg(sqlite3_db_handle(train)));
    const void *model = sqlite3_column_blob(train, 0);
    buffer_append(input, model, (size_t)sqlite3_column_bytes(train, 0), &(Error){0});
    sqlite3_finalize(train);
}

static bool accepts(const char *sql, const char *model, size_t size) {
    sqlite3_stmt *reader = prepare(sql);
    sqlite3_bind_blob(reader, 1, model, (int)size, SQLITE_STATIC);
    while (sqlite3_step(reader) == SQLITE_ROW) continue;
    int code = sqlite3_finalize(reader);
    CHECK(code == SQLITE_OK || code == SQLITE_ERROR, "%s: %s", sql, sqlite3_errstr(code));
    return code == SQLITE_OK;
}

static bool run(const char *bytes, size_t size) {
    char *model = memcpy(malloc(MAX(size, 1)), bytes, size);
    if (size >= BODY_AT) {
        uint64_t sum = checksum(model + BODY_AT, size - BODY_AT, 0);
        memcpy(model + CHECKSUM_AT, &sum, sizeof sum);
    }
    bool accepted =
        accepts("SELECT * FROM vec_words(?)", model, size) &&
        accepts("SELECT vec_model_info(?)", model, size) &&
        accepts("INSERT INTO t(t) VALUES (?)", model, size) &&
        accepts("SELECT vec_embed('t', 'a catt saw'), ?", model, size) &&
        accepts("SELECT * FROM vec_words((SELECT vec_train(column1, '{\"epochs\": 1}', ?) "
                "FROM (VALUES ('a dog'), ('saw a bird'))))",
                model, size);
    free(model);
    return accepted;
}

const Target FUZZ_model = {"model", seed, run};
