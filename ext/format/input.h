/* A window that slides over bytes in memory or in a file, so that one parser serves both. */
#pragma once

#include "base/memory.h"

#include <stdio.h>

typedef struct {
    const char *at, *end; /* the window; a parser consumes it by moving `at` */
    uint64_t end_offset;  /* where `end` lies in the whole */
    uint64_t size;        /* of the whole, or UINT64_MAX for a pipe */
    FILE *file;
    Buffer buffer;
} Input;

Input input_of_bytes(const void *bytes, size_t size);
bool input_open(Input *input, const char *path, Error *error);
void input_close(Input *input);

static inline size_t input_available(const Input *input) {
    return (size_t)(input->end - input->at);
}

static inline uint64_t input_offset(const Input *input) {
    return input->end_offset - input_available(input);
}

/* Widens the window to at least `size` bytes, which may move it. False if fewer are left, all of
 * which are then in the window, or on an error. */
bool input_want(Input *input, size_t size, Error *error);

/* The same, but too few bytes are an error: the file of that format is truncated. */
bool input_need(Input *input, size_t size, const char *format, Error *error);
bool fail_truncated(const char *format, uint64_t size, Error *error);

/* Passes bytes that must be there. Unlike a seek, it works on a pipe. */
bool input_skip(Input *input, uint64_t size, const char *format, Error *error);

/* Widens the window to the next `byte`, and gives the distance to it, or to the end of the input.
 * It gives up, with a distance above `limit`, rather than hold much more than that. */
bool input_find(Input *input, char byte, size_t limit, size_t *distance, Error *error);

/* Moves the window to an offset within the input. */
bool input_seek(Input *input, uint64_t offset, Error *error);
