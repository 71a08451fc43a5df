#include "text/phrases.h"

static bool pass_held(const Joiner *joiner, size_t length, Error *error) {
    return !length || sink_take(joiner->next, (const char *)joiner->held.bytes, length, error);
}

bool joiner_flush(Joiner *joiner, Error *error) {
    size_t length = joiner->held.size;
    joiner->held.size = 0;
    return pass_held(joiner, length, error);
}

static bool take_token(void *context, const char *token, size_t length, Error *error) {
    Joiner *joiner = context;
    Buffer *held = &joiner->held;
    size_t first = held->size;
    if (!first) return buffer_append(held, token, length, error);
    if (!buffer_append(held, &(char){PHRASE_JOINT}, 1, error) ||
        !buffer_append(held, token, length, error))
        return false;
    Word joined = {(const char *)held->bytes, held->size};
    bool is_phrase = joiner->is_phrase(joiner->context, joined, first, error);
    if (is_phrase && !joiner->keeps_words) return joiner_flush(joiner, error);
    held->size = 0;
    return !failed(error) && pass_held(joiner, first, error) &&
           (!is_phrase || pass_held(joiner, joined.length, error)) &&
           buffer_append(held, token, length, error);
}

TokenSink joiner_sink(Joiner *joiner) {
    return (TokenSink){take_token, joiner};
}

void joiner_free(Joiner *joiner) {
    buffer_free(&joiner->held);
}
