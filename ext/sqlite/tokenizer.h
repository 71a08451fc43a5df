/* Cuts text into tokens, as a spec says:
 *   unicode      lower-cased words with their accents and marks; Han and kana in overlapping pairs
 *   whitespace   whatever stands between white space, as written
 *   json         the strings and numbers of a JSON array
 *   other        an FTS5 tokenizer and its arguments, such as `porter unicode61` */
#pragma once

#include "sqlite/host.h"
#include "text/token.h"

#define DEFAULT_TOKENIZER "unicode"

typedef struct Tokenizer Tokenizer;

/* A NULL spec means the default. An open tokenizer may hold a prepared statement, which would
 * block sqlite3_close: do not keep one for longer than the statement that needs it. */
Tokenizer *tokenizer_open(sqlite3 *db, const char *spec, Error *error);

bool tokenizer_run(Tokenizer *tokenizer, const char *text, size_t length, TokenSink sink,
                   Error *error);

/* Accepts NULL. */
void tokenizer_close(Tokenizer *tokenizer);
