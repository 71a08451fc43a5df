/* An accepted vector is finite, and is written as text that reads back to the same bits. That
 * text is also recognised in a blob. */
#include "format/json_vector.h"
#include "format/json_blob.h"

#include "target.h"

#include <math.h>

static void seed_jsonb(Random *random, Buffer *input) {
    buffer_append(input, "\xCB?", 2, &(Error){0});
    for (uint32_t left = 1 + random_below(random, 8); left; left--)
        APPEND_ANY(random, input, "#17", "D0x1F", "50.5", "&.5", "\xC5\5-2e+3");
    input->bytes[1] = (uint8_t)(input->size - 2);
}

static void seed_text(Random *random, Buffer *input) {
    APPEND_ANY(random, input, "[", " [ ", "[\n");
    for (uint32_t left = random_below(random, 8);; left--) {
        APPEND_ANY(random, input, "0", "-0.0", "17", "0.123456789012345678901234", "3.4028235e38",
                   "1.4e-45", "-2.5E+3", "16777217", "1e-400", "123456789012345678901234567890");
        if (!left) break;
        APPEND_ANY(random, input, ",", ", ", " ,\t");
    }
    APPEND_ANY(random, input, "]", " ] ");
}

static void seed(Random *random, Buffer *input) {
    (random_below(random, 2) ? seed_jsonb : seed_text)(random, input);
}

static bool parse(const char *bytes, size_t size, FloatArray *floats, Error *error) {
    if (json_blob_is_array(bytes, size)) return json_blob_read(bytes, size, floats, error);
    return json_vector_read(bytes, size, floats, error);
}

static bool run(const char *bytes, size_t size) {
    Error error = {0};
    FloatArray floats = {0}, again = {0};
    Buffer text = {0};
    if (parse(bytes, size, &floats, &error)) {
        const float *vector = floats.items;
        int dim = (int)floats.count;
        CHECK(dim >= 1 && dim <= MAX_DIM, "%d dimensions", dim);
        for (int i = 0; i < dim; i++) CHECK(isfinite(vector[i]), "element %d", i);
        CHECK(json_vector_write(&text, vector, dim, &error) &&
                  json_blob_is_array(text.bytes, text.size) &&
                  json_vector_read((char *)text.bytes, text.size, &again, &error) &&
                  array_equal(&floats, &again),
              "%.*s", (int)text.size, text.bytes);
    }
    array_free(&floats);
    buffer_free(&text);
    array_free(&again);
    return check_verdict(&error);
}

static void seed_printed(Random *random, Buffer *input) {
    static const char *const FORMS[][3] = {{"[", " ", "]"},
                                           {"[ ", "\n  ", " ]"},
                                           {"{", ",", "}"},
                                           {"array([", ", ", "], dtype=float32)"}};
    const char *const *form = FORMS[random_below(random, COUNT_OF(FORMS))];
    append_text(input, form[0]);
    for (uint32_t left = 1 + random_below(random, 8); left--;) {
        APPEND_ANY(random, input, "0.", "-0.9", "+17", "1.e-05", "2.5e+03", ".5");
        append_text(input, form[left ? 1 : 2]);
    }
}

const Target FUZZ_printed_vector = {"printed_vector", seed_printed, run};
const Target FUZZ_json_vector = {"json_vector", seed, run};
