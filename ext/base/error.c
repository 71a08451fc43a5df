#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

/* Hosts decode messages as UTF-8, and the users' text that one quotes may be cut or broken. */
static void mask_invalid_utf8(char *text) {
    while (*(text += utf8_check(text, strlen(text)).valid)) *text = '?';
}

static void append(Error *error, const char *format, va_list arguments) {
    size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    mask_invalid_utf8(error->message);
}

void error_set(Error *error, ErrorKind kind, const char *format, ...) {
    if (failed(error)) return;
    error->kind = kind;
    error->message[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

void error_advise(Error *error, const char *format, ...) {
    if (error->kind != ERROR_INPUT) return;
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}
