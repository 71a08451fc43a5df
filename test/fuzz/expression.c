/* An accepted sum of keys means the same once every key is put in quotes. */
#include "format/expression.h"

#include "target.h"

static void seed(Random *random, Buffer *input) {
    for (uint32_t left = random_below(random, 5);; left--) {
        APPEND_ANY(random, input, "king", "new york", "e-mail", "c++", "\"a - b\"", "\"\"\"\"",
                   "é");
        if (!left) break;
        APPEND_ANY(random, input, " + ", " - ", "\t\xE2\x88\x92 ", " \xE2\x80\x93\n");
    }
}

static void quote_terms(const char *text, size_t length, Buffer *quoted, Error *error) {
    Expression expression = expression_start(text, length);
    while (expression_next(&expression, error)) {
        append_text(quoted, expression.sign > 0 ? " + \"" : " - \"");
        for (size_t i = 0; i < expression.key.size; i++) {
            if (expression.key.bytes[i] == '"') append_text(quoted, "\"");
            buffer_append(quoted, &expression.key.bytes[i], 1, error);
        }
        append_text(quoted, "\"");
    }
    buffer_free(&expression.key);
}

static bool run(const char *bytes, size_t size) {
    Error error = {0};
    Buffer once = {0}, twice = {0};
    quote_terms(bytes, size, &once, &error);
    if (!failed(&error)) {
        quote_terms((char *)once.bytes, once.size, &twice, &error);
        CHECK(!failed(&error) && buffer_equal(&once, &twice), "%.*s", (int)once.size, once.bytes);
    }
    buffer_free(&once);
    buffer_free(&twice);
    return check_verdict(&error);
}

const Target FUZZ_expression = {"expression", seed, run};
