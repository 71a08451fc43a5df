/* vecsim linked into a C program:
 *
 *     make static && cc -Iext examples/linked.c libvecsim.a -lsqlite3 -lm -pthread && ./a.out
 */
#include "vecsim.h"

#include <stdio.h>

static const char FILMS[] =
    "CREATE VIRTUAL TABLE films USING vecsim(title TEXT PRIMARY KEY, mood float[3]);"
    "INSERT INTO films VALUES ('Chase', '[9,1,2]'), ('Mix-up', '[2,9,4]'), ('Letters', '[1,2,9]')";

static int print_nearest(sqlite3 *db, const float *mood, int size) {
    sqlite3_stmt *search;
    int code = sqlite3_prepare_v2(
        db, "SELECT title, similarity FROM films WHERE mood MATCH ? LIMIT 2", -1, &search, NULL);
    if (code != SQLITE_OK) return code;
    sqlite3_bind_blob(search, 1, mood, size, SQLITE_STATIC);
    while (sqlite3_step(search) == SQLITE_ROW)
        printf("%.3f %s\n", sqlite3_column_double(search, 1), sqlite3_column_text(search, 0));
    return sqlite3_finalize(search);
}

int main(void) {
    const float mood[] = {8, 2, 1};
    sqlite3 *db = NULL;
    int code = sqlite3_auto_extension((void (*)(void))sqlite3_vecsim_init);
    if (code == SQLITE_OK) code = sqlite3_open(":memory:", &db);
    if (code == SQLITE_OK) code = sqlite3_exec(db, FILMS, NULL, NULL, NULL);
    if (code == SQLITE_OK) code = print_nearest(db, mood, sizeof mood);
    if (code != SQLITE_OK) fprintf(stderr, "%s\n", sqlite3_errmsg(db));
    sqlite3_close(db);
    return code != SQLITE_OK;
}
