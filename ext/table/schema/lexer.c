#include "table/schema/lexer.h"

#include "base/text.h"

#include <string.h>

static bool is_word_byte(char c) {
    return is_letter(c) || is_digit(c) || (c && strchr("_$.", c));
}

static char closing_quote(char opening) {
    return (char)(opening == '[' ? ']' : opening && strchr("\"'`", opening) ? opening : '\0');
}

static const char *after_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\n\f\r");
        const char *closer = !strncmp(at, "--", 2) ? "\n" : !strncmp(at, "/*", 2) ? "*/" : NULL;
        if (!closer) return at;
        const char *end = strstr(at + 2, closer);
        at = end ? end + strlen(closer) : at + strlen(at);
    }
}

static const char *token_end(const char *at) {
    char quote = closing_quote(*at);
    if (!quote) {
        if (!is_word_byte(*at)) return at + (*at != '\0');
        while (is_word_byte(*at)) at++;
        return at;
    }
    for (const char *end = at; (end = strchr(end + 1, quote));)
        if (quote == ']' || *++end != quote) return end + (quote == ']');
    return at + 1;
}

void lexer_advance(Lexer *lexer) {
    lexer->text = after_blanks(lexer->text + lexer->length);
    lexer->length = (int)(token_end(lexer->text) - lexer->text);
}

Lexer lexer_start(const char *text, Error *error) {
    Lexer lexer = {.text = text, .error = error};
    lexer_advance(&lexer);
    return lexer;
}

bool lexer_is(const Lexer *lexer, const char *word) {
    return strlen(word) == (size_t)lexer->length &&
           sqlite3_strnicmp(lexer->text, word, lexer->length) == 0;
}

bool lexer_accept(Lexer *lexer, const char *word) {
    bool found = lexer_is(lexer, word);
    if (found) lexer_advance(lexer);
    return found;
}

bool lexer_expect(Lexer *lexer, const char *word) {
    return lexer_accept(lexer, word) || lexer_refuse(lexer, word);
}

bool lexer_at_word(const Lexer *lexer) {
    return is_word_byte(*lexer->text);
}

bool lexer_at_quoted(const Lexer *lexer) {
    return lexer->length >= 2 && closing_quote(*lexer->text);
}

char *lexer_take_name(Lexer *lexer, const char *what) {
    bool quoted = lexer_at_quoted(lexer);
    if (!quoted && !lexer_at_word(lexer)) {
        lexer_refuse(lexer, what);
        return NULL;
    }
    char *name = sqlite3_malloc(lexer->length + 1), *out = name;
    if (!name) {
        fail_memory(lexer->error);
        return NULL;
    }
    for (int i = quoted; i < lexer->length - quoted; i++) {
        *out++ = lexer->text[i];
        i += quoted && lexer->text[i] == closing_quote(*lexer->text);
    }
    *out = '\0';
    lexer_advance(lexer);
    return name;
}

bool lexer_refuse(const Lexer *lexer, const char *expected) {
    if (lexer->length == 0) return fail(lexer->error, ERROR_INPUT, "expected %s", expected);
    return fail(lexer->error, ERROR_INPUT, "\"%.*s\" is not supported here: expected %s",
                MIN(lexer->length, 60), lexer->text, expected);
}
