/* Errors. A function that can fail takes an Error and returns false or NULL. The first error
 * sticks, so clean-up code can run straight through without hiding the cause. */
#pragma once

#include <stdbool.h>

typedef enum {
    ERROR_NONE,
    ERROR_INPUT, /* the user can fix it, and the message says how */
    ERROR_MEMORY,
    ERROR_INTERRUPT,
    ERROR_IO,
    ERROR_CORRUPT, /* stored bytes break their format */
    ERROR_HOST,    /* the host program failed, with host_code */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    int host_code;
    char message[504];
} Error;

#ifdef __MINGW32__ /* there, "printf" means Microsoft's, but _GNU_SOURCE selects a standard one */
#define PRINTF_LIKE(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#else
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#endif

void error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

/* Records an error and is false, for `return fail(...)`. A macro, so that analysers see that. */
#define fail(error, kind, ...) (error_set(error, kind, __VA_ARGS__), error_verdict())

static inline bool error_verdict(void) {
    return false;
}

/* Adds what to do about an error of the user's, for a caller who knows more than its source did. */
void error_advise(Error *error, const char *format, ...) PRINTF_LIKE(2);
#define advise(error, ...) (error_advise(error, __VA_ARGS__), error_verdict())

static inline bool fail_memory(Error *error) {
    return fail(error, ERROR_MEMORY, "out of memory");
}

static inline bool failed(const Error *error) {
    return error->kind != ERROR_NONE;
}

/* Takes over an error that was recorded elsewhere, if there is one. */
static inline bool error_adopt(Error *error, const Error *other) {
    if (failed(other) && !failed(error)) *error = *other;
    return !failed(error);
}

/* Readies an Error without the cost of clearing its message, for paths that run once a row. */
static inline void error_clear(Error *error) {
    error->kind = ERROR_NONE;
}
