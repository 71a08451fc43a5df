#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

/* Hosts decode messages as UTF-8, and the users' text that a message quotes may be cut or broken.
 */
static void mask_invalid_utf8(unsigned char *text) {
    while (*text) {
        int length = *text < 0x80 ? 1 : *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
        bool valid = *text < 0x80 || (*text >= 0xC2 && *text <= 0xF4);
        for (int i = 1; valid && i < length; i++) valid = (text[i] & 0xC0) == 0x80;
        if (!valid) *text = '?';
        text += valid ? length : 1;
    }
}

void error_set(Error *error, ErrorKind kind, const char *format, ...) {
    if (failed(error)) return;
    error->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    mask_invalid_utf8((unsigned char *)error->message);
}
