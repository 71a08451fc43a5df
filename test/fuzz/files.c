/* The import formats. Every row that is read is finite, has the same dimension and a UTF-8 key,
 * and naming the format that was detected changes nothing. */
#include "base/text.h"
#include "format/export.h"
#include "format/import.h"

#include "target.h"

#include <math.h>

static void write_file(Random *random, FileFormat format, Buffer *input) {
    static const char *const KEYS[] = {"the", "1990", "naïve", "</s>", "東京", "a,b"};
    Error error = {0};
    Export export = {.format = format};
    float vector[5];
    int dim = 2 + (int)random_below(random, COUNT_OF(vector) - 1);
    for (uint32_t rows = 1 + random_below(random, 4); rows--;) {
        const char *key = KEYS[random_below(random, COUNT_OF(KEYS))];
        for (int i = 0; i < dim; i++) vector[i] = random_unit(random) - 0.5F;
        export_row(&export, key, strlen(key), vector, dim, &error);
    }
    CHECK(export_finish(&export, &error), "%s", error.message);
    *input = export.bytes;
}

static void seed_text(Random *random, Buffer *input) {
    write_file(random, random_below(random, 2) ? FORMAT_WORD2VEC_TEXT : FORMAT_GLOVE, input);
}

static void seed_binary(Random *random, Buffer *input) {
    write_file(random, FORMAT_WORD2VEC_BINARY, input);
}

/* Zero bytes are a finite number of every type. */
static void seed_npy(Random *random, Buffer *input) {
    static const char *const TYPES[] = {"<f2", "<f4", ">f4", "<f8", ">f8"};
    const char *type = TYPES[random_below(random, COUNT_OF(TYPES))];
    char header[NPY_HEADER_SIZE] = NPY_MAGIC "\1\0\0\0";
    int length = sprintf(header + 10, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type,
                         random_below(random, 2) ? "True" : "False",
                         random_below(random, 2) ? "(2, 3)" : "(3, 2)");
    header[8] = (char)length;
    buffer_append(input, header, 10 + (size_t)length, &(Error){0});
    buffer_append(input, (char[48]){0}, 6 * (size_t)(type[2] - '0'), &(Error){0});
}

static void check_row(const Import *import, size_t *dim) {
    size_t count = BUFFER_COUNT(float, &import->floats);
    CHECK(count >= 1 && count <= MAX_DIM && (!*dim || count == *dim), "%zu after %zu", count, *dim);
    *dim = count;
    for (size_t i = 0; i < count; i++)
        CHECK(isfinite(BUFFER_ITEMS(float, &import->floats)[i]), "element %zu", i);
    const Buffer *key = &import->words.key;
    CHECK(utf8_check((char *)key->bytes, key->size).valid == key->size, "the key is not UTF-8");
}

/* Appends the keys and vectors to `rows`, and sets `format` to the one that was read. */
static bool read_file(const char *bytes, size_t size, FileFormat *format, Buffer *rows) {
    Error error = {0};
    Import import = {.input = input_of_bytes(bytes, size)};
    size_t dim = 0;
    bool open = import_open(&import, *format, NULL, &error);
    while (open && import_next(&import, &error)) {
        check_row(&import, &dim);
        buffer_append(rows, import.words.key.bytes, import.words.key.size, &error);
        buffer_append(rows, import.floats.bytes, import.floats.size, &error);
    }
    *format = !import.keyed             ? FORMAT_NPY
              : import.words.binary     ? FORMAT_WORD2VEC_BINARY
              : import.words.has_header ? FORMAT_WORD2VEC_TEXT
                                        : FORMAT_GLOVE;
    import_close(&import);
    return check_verdict(&error);
}

static bool run_as(FileFormat named, const char *bytes, size_t size) {
    Buffer rows = {0}, detected_rows = {0};
    FileFormat detected = FORMAT_UNNAMED, format = named;
    bool accepted = read_file(bytes, size, &format, &rows);
    if (read_file(bytes, size, &detected, &detected_rows) && detected == named)
        CHECK(accepted && buffer_equal(&rows, &detected_rows), "naming format %d matters", named);
    buffer_free(&rows);
    buffer_free(&detected_rows);
    return accepted;
}

static bool run_text(const char *bytes, size_t size) {
    bool is_glove = run_as(FORMAT_GLOVE, bytes, size);
    return run_as(FORMAT_WORD2VEC_TEXT, bytes, size) || is_glove;
}

static bool run_binary(const char *bytes, size_t size) {
    return run_as(FORMAT_WORD2VEC_BINARY, bytes, size);
}

static bool run_npy(const char *bytes, size_t size) {
    return run_as(FORMAT_NPY, bytes, size);
}

const Target FUZZ_text_file = {"text_file", seed_text, run_text};
const Target FUZZ_binary_file = {"binary_file", seed_binary, run_binary};
const Target FUZZ_npy_file = {"npy_file", seed_npy, run_npy};
