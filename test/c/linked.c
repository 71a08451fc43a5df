/* vecsim linked into a program, which may bind a blob at any address. */
#include "vecsim.h"

#include "check.h"

#include <string.h>

int main(void) {
    sqlite3 *db;
    sqlite3_stmt *norm;
    sqlite3_auto_extension((void (*)(void))sqlite3_vecsim_init);
    CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK &&
              sqlite3_prepare_v2(db, "SELECT vec_norm(?)", -1, &norm, NULL) == SQLITE_OK,
          "%s", sqlite3_errmsg(db));

    const float vector[] = {3, 4};
    _Alignas(float) char bytes[sizeof vector + sizeof(float)];
    for (size_t offset = 0; offset < sizeof(float); offset++) {
        sqlite3_bind_text(norm, 1, "[6,8]", -1, SQLITE_STATIC); /* it shares the blob's buffer */
        CHECK(sqlite3_step(norm) == SQLITE_ROW && sqlite3_column_double(norm, 0) == 10, "JSON");
        sqlite3_reset(norm);
        memcpy(bytes + offset, vector, sizeof vector);
        sqlite3_bind_blob(norm, 1, bytes + offset, sizeof vector, SQLITE_STATIC);
        CHECK(sqlite3_step(norm) == SQLITE_ROW && sqlite3_column_double(norm, 0) == 5, "offset %zu",
              offset);
        sqlite3_reset(norm);
    }
    sqlite3_finalize(norm);
    return sqlite3_close(db);
}
