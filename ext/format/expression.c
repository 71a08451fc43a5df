#include "format/expression.h"

#include <string.h>

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static const char *after_space(const char *at, const char *end) {
    while (at < end && is_space(*at)) at++;
    return at;
}

/* The length of a sign that stands alone at `at`, or 0. Text pasted from a page has U+2212 or an
 * en dash for its minus. */
static size_t sign_length(const char *at, const char *end) {
    static const char *const SIGNS[] = {"+", "-", "\xE2\x88\x92", "\xE2\x80\x93"};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        size_t length = strlen(SIGNS[i]), left = (size_t)(end - at);
        if (left >= length && memcmp(at, SIGNS[i], length) == 0)
            return left == length || is_space(at[length]) ? length : 0;
    }
    return 0;
}

static bool read_quoted(Expression *expression, Error *error) {
    for (const char *at = expression->at + 1; at < expression->end; at++) {
        if (*at == '"' && (++at == expression->end || *at != '"')) {
            expression->at = at;
            return true;
        }
        if (!buffer_append(&expression->key, at, 1, error)) return false;
    }
    return fail(error, ERROR_INPUT, "a double quote in the query is not closed");
}

static bool read_bare(Expression *expression, Error *error) {
    const char *start = expression->at, *end = expression->end, *word = start;
    do {
        while (word < end && !is_space(*word)) word++;
        expression->at = word;
        word = after_space(word, end);
    } while (word < end && !sign_length(word, end));
    return buffer_append(&expression->key, start, (size_t)(expression->at - start), error);
}

bool expression_next(Expression *expression, Error *error) {
    const char *end = expression->end, *at = after_space(expression->at, end);
    if (at == end && expression->terms > 0) return false;
    size_t sign = sign_length(at, end);
    if (!sign && expression->terms > 0)
        return fail(error, ERROR_INPUT, "expected + or - after a quoted key in the query");
    if (++expression->terms > MAX_TERMS)
        return fail(error, ERROR_INPUT, "a query joins at most %d keys", MAX_TERMS);

    expression->sign = !sign || *at == '+' ? 1 : -1;
    expression->at = after_space(at + sign, end);
    expression->key.size = 0;
    if (expression->at == end)
        return fail(error, ERROR_INPUT, "the query %s", sign ? "ends with a sign" : "is empty");
    if (!buffer_reserve(&expression->key, 1, error)) return false;
    return *expression->at == '"' ? read_quoted(expression, error) : read_bare(expression, error);
}
