/* The parts of tokenizing that need no Unicode tables. */
#pragma once

#include "base/memory.h"
#include "text/token.h"

/* Gives what stands between white space or NULs, as written. */
bool split_at_spaces(const char *text, size_t length, TokenSink sink, Error *error);

/* Cuts at every ASCII character that is no letter or digit, and lowers the case of ASCII letters.
 * A piece that is all ASCII is a word; any other goes to `others`, for a closer look. */
bool split_ascii(const char *text, size_t length, Buffer *scratch, TokenSink words,
                 TokenSink others, Error *error);

/* Finishes a word from FTS5's unicode61. Han and kana, which are written without spaces, become
 * overlapping pairs; emoji, which it takes for letters if they are newer than its tables, are
 * dropped; and a Greek word gets back the final sigma that case folding took. */
bool split_scripts(const char *word, size_t length, Buffer *scratch, TokenSink sink, Error *error);
