/* The tokens of a piece of SQL, such as one argument of CREATE VIRTUAL TABLE. */
#pragma once

#include "sqlite/host.h"

typedef struct {
    const char *text; /* the current token, quotes included */
    int length;       /* 0 at the end */
    Error *error;
} Lexer;

Lexer lexer_start(const char *text, Error *error);
void lexer_advance(Lexer *lexer);

/* Whether the token is this bare word or symbol, in any case. The second also moves past it. */
bool lexer_is(const Lexer *lexer, const char *word);
bool lexer_accept(Lexer *lexer, const char *word);
bool lexer_expect(Lexer *lexer, const char *word);

bool lexer_at_word(const Lexer *lexer);
bool lexer_at_quoted(const Lexer *lexer);

/* Moves past a word or quoted name, and returns it unquoted, for sqlite3_free. */
char *lexer_take_name(Lexer *lexer, const char *what);

/* Fails, naming the token and what was expected in its place. */
bool lexer_refuse(const Lexer *lexer, const char *expected);
