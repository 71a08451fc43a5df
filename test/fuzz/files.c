/* The import formats. Every row that is read is finite, has the same dimension and a UTF-8 key,
 * and naming the format that was detected changes nothing. */
#include "base/text.h"
#include "format/export.h"
#include "format/import.h"
#include "format/npy.h"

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

static void seed_tsv(Random *random, Buffer *input) {
    write_file(random, FORMAT_TSV, input);
    char separator = "\t ,"[random_below(random, 3)];
    for (size_t i = 0; i < input->size; i++)
        if (input->bytes[i] == '\t') input->bytes[i] = (uint8_t)separator;
    APPEND_ANY(random, input, "", "# the end\n");
}

static void seed_fvecs(Random *random, Buffer *input) {
    write_file(random, FORMAT_FVECS, input);
}

static void seed_safetensors(Random *random, Buffer *input) {
    buffer_append(input, (char[8]){0}, 8, &(Error){0});
    APPEND_ANY(random, input, "{", "{\"__metadata__\":{\"a\":\"]\\\"\"},",
               "{\"ids\":{\"dtype\":\"I64\",\"shape\":[1],\"data_offsets\":[0,8]},");
    APPEND_ANY(random, input, "\"é😀\"", "\"\\u00e9\\ud83d\\ude00\"", "\"a\\n\" ");
    append_text(input, ":{\"data_offsets\":[8, 32],\"dtype\":");
    APPEND_ANY(random, input, "\"F32\",\"shape\":[2,3]}}", "\"F16\",\"shape\":[4,3]}} ",
               "\"BF16\",\"shape\":[1,12]}}", "\"F64\",\"shape\":[3,1]}}");
    input->bytes[0] = (uint8_t)(input->size - 8);
    buffer_append(input, (char[32]){0}, 32, &(Error){0});
}

static void check_row(const Import *import, size_t *dim) {
    size_t count = import->floats.count;
    CHECK(count >= 1 && count <= MAX_DIM && (!*dim || count == *dim), "%zu after %zu", count, *dim);
    *dim = count;
    for (size_t i = 0; i < count; i++) CHECK(isfinite(import->floats.items[i]), "element %zu", i);
    const Buffer *key = &import->words.key;
    CHECK(utf8_check((char *)key->bytes, key->size).valid == key->size, "the key is not UTF-8");
}

/* Appends the keys and vectors to `rows`, and sets `format` to the one that was read. */
static bool read_file(const char *bytes, size_t size, FileFormat *format, char *tensor,
                      Buffer *rows) {
    Error error = {0};
    Import import = {.input = input_of_bytes(bytes, size), .format = *format, .tensor = tensor};
    size_t dim = 0;
    bool open = import_open(&import, &error);
    while (open && import_next(&import, &error)) {
        check_row(&import, &dim);
        buffer_append(rows, import.words.key.bytes, import.words.key.size, &error);
        buffer_append(rows, import.floats.items, dim * sizeof(float), &error);
    }
    *format = !file_format_has_keys(import.format) ? import.format
              : import.words.binary                ? FORMAT_WORD2VEC_BINARY
              : import.words.has_header            ? FORMAT_WORD2VEC_TEXT
                                                   : FORMAT_GLOVE;
    import_close(&import);
    return check_verdict(&error);
}

static bool run_as(FileFormat named, const char *bytes, size_t size) {
    Buffer rows = {0}, detected_rows = {0};
    FileFormat detected = FORMAT_UNNAMED, format = named;
    bool accepted = read_file(bytes, size, &format, NULL, &rows);
    if (read_file(bytes, size, &detected, NULL, &detected_rows) && detected == named)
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

static bool run_tsv(const char *bytes, size_t size) {
    return run_as(FORMAT_TSV, bytes, size);
}

static bool run_fvecs(const char *bytes, size_t size) {
    return run_as(FORMAT_FVECS, bytes, size);
}

static bool run_safetensors(const char *bytes, size_t size) {
    Buffer rows = {0};
    read_file(bytes, size, &(FileFormat){FORMAT_UNNAMED}, (char[]){"é😀"}, &rows);
    buffer_free(&rows);
    return run_as(FORMAT_SAFETENSORS, bytes, size);
}

const Target FUZZ_text_file = {"text_file", seed_text, run_text};
const Target FUZZ_binary_file = {"binary_file", seed_binary, run_binary};
const Target FUZZ_npy_file = {"npy_file", seed_npy, run_npy};
const Target FUZZ_tsv_file = {"tsv_file", seed_tsv, run_tsv};
const Target FUZZ_fvecs_file = {"fvecs_file", seed_fvecs, run_fvecs};
const Target FUZZ_safetensors_file = {"safetensors_file", seed_safetensors, run_safetensors};
