/* A moment of fuzzing for each target in test/fuzz/: its seeds, and then random edits of them. */
#include "vecsim.h"

#include "../fuzz/target.h"

enum { SEEDS = 40, EDITS = 100 };

static void edit(Random *random, Buffer *input) {
    size_t at = random_below(random, (uint32_t)input->size);
    uint8_t *byte = &input->bytes[at];
    switch (random_below(random, 4)) {
    case 0: *byte = (uint8_t)random_next(random); break;
    case 1: *byte = input->bytes[random_below(random, (uint32_t)input->size)]; break;
    case 2: input->size = at; break;
    default: memmove(byte, byte + 1, --input->size - at);
    }
}

/* The parser gets a block of the exact size, so that a sanitizer sees any read past its end. */
static bool run_edited(const Target *target, Random *random, const Buffer *seed) {
    Buffer input = {0};
    buffer_append(&input, seed->bytes, seed->size, &(Error){0});
    do edit(random, &input);
    while (input.size && random_below(random, 2));
    char *exact = memcpy(malloc(MAX(input.size, 1)), input.bytes, input.size);
    bool accepted = target->run(exact, input.size);
    buffer_free(&input);
    free(exact);
    return accepted;
}

static void fuzz(const Target *target) {
    int accepted = 0;
    for (uint64_t i = 0; i < SEEDS; i++) {
        Random random = {i};
        Buffer seed = {0};
        target->seed(&random, &seed);
        CHECK(target->run((char *)seed.bytes, seed.size), "%s refuses the seed %.*s", target->name,
              (int)seed.size, seed.bytes);
        for (int j = 0; j < EDITS; j++) accepted += run_edited(target, &random, &seed);
        buffer_free(&seed);
    }
    CHECK(accepted > 0 && accepted < SEEDS * EDITS, "%s accepts %d edits", target->name, accepted);
}

int main(void) {
    sqlite3_auto_extension((void (*)(void))sqlite3_vecsim_init);
    const Target *targets[] = {&FUZZ_model,          &FUZZ_json_vector, &FUZZ_expression,
                               &FUZZ_text_file,      &FUZZ_binary_file, &FUZZ_npy_file,
                               &FUZZ_tsv_file,       &FUZZ_fvecs_file,  &FUZZ_safetensors_file,
                               &FUZZ_printed_vector, &FUZZ_declaration};
    sqlite3 *db; /* the first connection chooses the kernels, and gives vecsim SQLite's API */
    CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    for (size_t i = 0; i < COUNT_OF(targets); i++) fuzz(targets[i]);
    return sqlite3_close(db);
}
