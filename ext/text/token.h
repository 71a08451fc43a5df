/* How tokens travel from whatever cuts text to whatever uses them. */
#pragma once

#include "base/common.h"
#include "base/error.h"

typedef struct {
    /* A token is never empty, has no NUL at its end, and lasts only for the call. */
    bool (*take)(void *context, const char *token, size_t length, Error *error);
    void *context;
} TokenSink;

static inline bool sink_take(TokenSink sink, const char *token, size_t length, Error *error) {
    return sink.take(sink.context, token, length, error);
}
