#include "format/expression.h"

#include "base/text.h"

#include <string.h>

/* The length of a sign that stands alone at `at`, or 0. Text pasted from a page has U+2212 or an
 * en dash for its minus. */
static size_t sign_length(const char *at, const char *end) {
    static const char *const SIGNS[] = {"+", "-", "\xE2\x88\x92", "\xE2\x80\x93"};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        size_t length = strlen(SIGNS[i]), left = (size_t)(end - at);
        if (left >= length && memcmp(at, SIGNS[i], length) == 0)
            return left == length || is_blank(at[length]) ? length : 0;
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
        expression->at = skip_to_blank(word, end);
        word = skip_blanks(expression->at, end);
    } while (word < end && !sign_length(word, end));
    return buffer_append(&expression->key, start, (size_t)(expression->at - start), error);
}

bool expression_next(Expression *expression, Error *error) {
    const char *end = expression->end, *at = skip_blanks(expression->at, end);
    if (at == end && expression->terms > 0) return false;
    size_t sign = sign_length(at, end);
    if (!sign && expression->terms > 0)
        return fail(error, ERROR_INPUT, "expected + or - after a quoted key in the query");
    if (++expression->terms > MAX_TERMS)
        return fail(error, ERROR_INPUT, "a query joins at most %d keys", MAX_TERMS);

    expression->sign = !sign || *at == '+' ? 1 : -1;
    expression->at = skip_blanks(at + sign, end);
    expression->key.size = 0;
    if (expression->at == end)
        return fail(error, ERROR_INPUT, "the query %s", sign ? "ends with a sign" : "is empty");
    if (!buffer_reserve(&expression->key, 1, error)) return false;
    return *expression->at == '"' ? read_quoted(expression, error) : read_bare(expression, error);
}
