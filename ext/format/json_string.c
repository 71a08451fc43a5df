#include "format/json_string.h"

#include "format/decimal.h"

#include <stdio.h>
#include <string.h>

bool json_string_write(Buffer *json, const char *text, size_t length, Error *error) {
    if (!json_append(json, "\"", error)) return false;
    size_t written = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        char escape[8] = {'\\', text[i]};
        if (byte < ' ' || byte == '<')
            snprintf(escape, sizeof escape, "\\u%04x", byte);
        else if (byte != '"' && byte != '\\')
            continue;
        if (!buffer_append(json, text + written, i - written, error) ||
            !json_append(json, escape, error))
            return false;
        written = i + 1;
    }
    return buffer_append(json, text + written, length - written, error) &&
           json_append(json, "\"", error);
}

bool json_append(Buffer *json, const char *text, Error *error) {
    return buffer_append(json, text, strlen(text), error);
}

bool json_append_float(Buffer *json, const char *before, float number, Error *error) {
    if (!json_append(json, before, error) ||
        !buffer_reserve(json, (size_t)2 * DECIMAL_MAX_LENGTH, error))
        return false;
    char *start = (char *)json->bytes + json->size;
    json->size += (size_t)(decimal_write(start, number) - start);
    return true;
}
