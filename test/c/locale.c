/* A process whose locale has a decimal comma reads and writes the same numbers. */
#include "../faults/database.h"

#include <locale.h>
#include <string.h>

static const char *const QUERIES[] = {
    "SELECT vec_to_json('[0.5, -1.25e-3, 1.00000005960464477539062500001]'), vec('1.5')",
    "SELECT vec_export('a', '[0.5, 2.25]', 'glove')",
    "SELECT * FROM vec_import('1 2\na 0.5 2.25')",
    "CREATE VIRTUAL TABLE t USING vecsim(v float[2], recall=0.95)",
    "INSERT INTO t VALUES ('[1,2]')",
    "INSERT INTO t(t) VALUES ('recall=0.75')",
    "SELECT value FROM t_vecstate WHERE id = 4",
    "SELECT vec_model_info(vec_train('a b c a', '{\"dim\": 2, \"learning_rate\": 0.125}'))",
    "SELECT * FROM vec_tokens('[1.5, 2.25]', '{\"tokenizer\": \"json\"}')",
    "CREATE VIEW points(key, v) AS VALUES (0.25, '[1,2]'), (0.5, '[3,1]'), (0.75, '[0,0]')",
    "SELECT * FROM vec_points((SELECT vec_project(key, v, '{\"min_dist\": 0.5}') FROM points))",
    "SELECT vec_plot(0.5, 1.25, 2.5, 0.75)",
};

static void run_queries(uint64_t *digests) {
    sqlite3 *db = database_open(":memory:");
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++)
        CHECK(!try_digest(db, QUERIES[i], &digests[i]), "%s: %s", QUERIES[i], sqlite3_errmsg(db));
    database_close(db);
}

/* glibc keeps its copy of LOCPATH, which is no leak of ours. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:argz_add_sep";
}

int main(void) {
    uint64_t usual[COUNT_OF(QUERIES)] = {0}, german[COUNT_OF(QUERIES)] = {0};
    run_queries(usual);
    unsetenv("LD_PRELOAD");
    setenv("LOCPATH", ".", true);
    CHECK(system("localedef -i de_DE -f ISO-8859-1 ./comma") == 0 && setlocale(LC_ALL, "comma") &&
              strcmp(localeconv()->decimal_point, ",") == 0,
          "no locale with a decimal comma");
    run_queries(german);
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++) CHECK(usual[i] == german[i], "%s", QUERIES[i]);
    return 0;
}
