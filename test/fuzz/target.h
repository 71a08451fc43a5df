/* A parser under test. libfuzzer.c drives one for `make fuzz`, and c/parsers.c drives them all for
 * a moment in `make test`. */
#pragma once

#include "base/memory.h"
#include "base/random.h"

#include "../c/check.h"

#include <string.h>

typedef struct {
    const char *name;

    /* Appends an input that the parser accepts. */
    void (*seed)(Random *random, Buffer *input);

    /* Checks what the parser makes of any bytes, and tells whether it accepted them. */
    bool (*run)(const char *bytes, size_t size);
} Target;

extern const Target FUZZ_json_vector, FUZZ_expression, FUZZ_declaration, FUZZ_text_file,
    FUZZ_binary_file, FUZZ_npy_file, FUZZ_tsv_file, FUZZ_fvecs_file, FUZZ_safetensors_file,
    FUZZ_printed_vector, FUZZ_model;

static inline void append_text(Buffer *input, const char *text) {
    CHECK(buffer_append(input, text, strlen(text), &(Error){0}), "out of memory");
}

#define APPEND_ANY(random, input, ...)                                                             \
    do {                                                                                           \
        static const char *const CHOICES[] = {__VA_ARGS__};                                        \
        append_text(input, CHOICES[random_below(random, COUNT_OF(CHOICES))]);                      \
    } while (0)

/* A parser may refuse its input, but only as a fault of the input, and with a reason. */
static inline bool check_verdict(const Error *error) {
    CHECK(!failed(error) || (error->kind == ERROR_INPUT && *error->message), "error %d: %s",
          error->kind, error->message);
    return !failed(error);
}
