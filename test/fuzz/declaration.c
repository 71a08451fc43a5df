/* The input is the arguments of CREATE VIRTUAL TABLE, one on each line. Whatever the names and
 * types hold, SQLite must find in the schema made from them just the columns that were declared. */
#define SQLITE_CORE /* to call the SQLite that is linked in */
#include "table/schema/declaration.h"

#include "target.h"

enum { MOST_ARGUMENTS = 64 };

static void seed(Random *random, Buffer *input) {
    APPEND_ANY(random, input, "id INTEGER PRIMARY KEY ASC\n", "rowid integer primary key\n",
               "\"a \"\"b\" TEXT COLLATE nocase PRIMARY KEY\n", "-- nothing\n");
    APPEND_ANY(random, input, "v float[3]\n", "`v` float16[65536] NOT NULL\n", "v f32 [ 8 ]\n");
    APPEND_ANY(random, input, "[x y] DECIMAL(10, 2) UNIQUE\n", "+body /* c */ text NULL\n",
               "lang unsigned big int INDEXED\n", "'p' double precision PARTITION KEY\n");
    APPEND_ANY(random, input, "metric=l2", "distance_metric = 'dot'", "recall=0.95",
               "tokenizer=porter unicode61", "tokenizer='json'", "distance=cosine");
}

static void check_schema(const Declaration *declaration, Error *error) {
    char *schema = declaration_schema(declaration, "t", error), *message = NULL;
    sqlite3 *db;
    sqlite3_stmt *all;
    sqlite3_open(":memory:", &db);
    if (sqlite3_exec(db, schema, NULL, NULL, &message) == SQLITE_OK) {
        sqlite3_prepare_v2(db, "SELECT * FROM x", -1, &all, NULL);
        CHECK(sqlite3_column_count(all) == declaration->count + HIDDEN_COUNT, "%s", schema);
        for (int i = 0; i < declaration->count; i++)
            CHECK(!strcmp(sqlite3_column_name(all, i), declaration->columns[i].name), "%s", schema);
        sqlite3_finalize(all);
    } else {
        fail(error, ERROR_INPUT, "%s", message);
    }
    sqlite3_free(message);
    sqlite3_free(schema);
    sqlite3_close(db);
}

static bool run(const char *bytes, size_t size) {
    char *text = strndup(bytes, size), *rest = text, *arguments[MOST_ARGUMENTS];
    int count = 0;
    while (rest && count < MOST_ARGUMENTS) arguments[count++] = strdup(strsep(&rest, "\n"));

    Error error = {0};
    double recall;
    if (parse_recall_option(text, &recall, &error)) CHECK(recall > 0 && recall <= 1, "%s", text);
    error_clear(&error);
    Declaration declaration;
    if (declaration_parse(&declaration, DIALECT_VECSIM, count, (const char *const *)arguments,
                          &error)) {
        for (int i = 0; i < declaration.vector_count; i++) {
            const VectorColumn *vector = &declaration.vectors[i];
            CHECK(vector->dim >= 0 && vector->dim <= MAX_DIM, "%d", vector->dim);
            CHECK(vector->column != declaration.key, "the vector is the key");
        }
        check_schema(&declaration, &error);
    }
    declaration_free(&declaration);
    while (count) free(arguments[--count]);
    free(text);
    return check_verdict(&error);
}

const Target FUZZ_declaration = {"declaration", seed, run};
