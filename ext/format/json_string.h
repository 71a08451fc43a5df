/* Text as a JSON string. */
#pragma once

#include "base/memory.h"

/* Appends the text in quotes. `<` is escaped too, so the result is safe inside a <script>. */
bool json_string_write(Buffer *json, const char *text, size_t length, Error *error);

/* Appends text that needs no escaping, such as punctuation. */
bool json_append(Buffer *json, const char *text, Error *error);

/* Appends `before`, and then a finite number. */
bool json_append_float(Buffer *json, const char *before, float number, Error *error);
