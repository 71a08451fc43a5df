/* libFuzzer's entry points, for the Target named by the macro TARGET. The first argument is the
 * folder of the corpus, which gets the seeds. */
#include "vecsim.h"

#include "target.h"

enum { SEEDS = 32 };

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    sqlite3 *db;
    sqlite3_auto_extension((void (*)(void))sqlite3_vecsim_init);
    CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    sqlite3_close(db);

    for (uint64_t i = 0; *count > 1 && i < SEEDS; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/seed-%d", (*arguments)[1], (int)i);
        FILE *file = fopen(path, "wb");
        if (!file) break; /* the argument is one input, to be run again */
        Buffer input = {0};
        TARGET.seed(&(Random){i}, &input);
        CHECK(fwrite(input.bytes, input.size, 1, file) && !fclose(file), "cannot write %s", path);
        buffer_free(&input);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    TARGET.run((const char *)bytes, size);
    return 0;
}
