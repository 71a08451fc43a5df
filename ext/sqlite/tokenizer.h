/* Cuts text into tokens, as a spec says:
 *   unicode      folded words, numbers and emoji, and n-grams of text that has no spaces
 *   whitespace   whatever stands between white space, as written
 *   json         the strings and numbers of a JSON array
 *   other        an FTS5 tokenizer and its arguments, such as `porter unicode61` */
#pragma once

#include "sqlite/host.h"
#include "text/split.h"

#define DEFAULT_TOKENIZER "unicode"

typedef struct Tokenizer Tokenizer;

/* A NULL spec means the default. An open tokenizer may hold a prepared statement, which would
 * block sqlite3_close: do not keep one for longer than the statement that needs it. */
Tokenizer *tokenizer_open(sqlite3 *db, const char *spec, Error *error);

/* A text that is plainly not UTF-8 is an error. */
bool tokenizer_run(Tokenizer *tokenizer, const char *text, size_t length, TokenSink sink,
                   Error *error);

/* The same for a row of a corpus, whose encoding tokenizer_check_rows judges after the last. One
 * row says too little: it may have a single accent, or be the only bad one in a million. */
bool tokenizer_run_row(Tokenizer *tokenizer, const char *text, size_t length, TokenSink sink,
                       Error *error);
bool tokenizer_check_rows(const Tokenizer *tokenizer, Error *error);

/* Lets `unicode` try other spellings of the words that a table lacks; see split_words. */
void tokenizer_set_lexicon(Tokenizer *tokenizer, Lexicon lexicon);

/* Accepts NULL. */
void tokenizer_close(Tokenizer *tokenizer);
