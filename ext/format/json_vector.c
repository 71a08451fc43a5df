#include "format/json_vector.h"

#include "base/text.h"
#include "format/decimal.h"

#include <math.h>
#include <strings.h>

typedef struct {
    const char *start, *at, *end;
    Error *error;
} Parser;

static char peek(const Parser *parser, size_t ahead) {
    return (char)((size_t)(parser->end - parser->at) > ahead ? parser->at[ahead] : '\0');
}

static void skip_space(Parser *parser) {
    parser->at = skip_blanks(parser->at, parser->end);
}

static bool accept(Parser *parser, char wanted) {
    skip_space(parser);
    bool found = peek(parser, 0) == wanted;
    parser->at += found;
    return found;
}

static bool accept_word(Parser *parser, const char *word) {
    skip_space(parser);
    size_t length = strlen(word);
    bool found = (size_t)(parser->end - parser->at) >= length && !memcmp(parser->at, word, length);
    parser->at += found ? length : 0;
    return found;
}

static bool fail_at(const Parser *parser, const char *what, const char *why) {
    return fail(parser->error, ERROR_INPUT, "%s at offset %td: %s", what,
                parser->at - parser->start, why);
}

static bool malformed(const Parser *parser, const char *why) {
    return fail_at(parser, "malformed JSON", why);
}

/* Within the array, the fault may be an ellipsis, whose first dot a number may have taken. */
static bool refuse_inside(Parser *parser, const char *why) {
    if (!accept_word(parser, "..") && !accept_word(parser, "\xE2\x80\xA6"))
        return malformed(parser, why);
    return fail(parser->error, ERROR_INPUT,
                "the vector is abridged with \"...\", so elements are missing; save it again in "
                "full, as numpy's tolist() gives it");
}

/* Unlike JSON, this takes +1, .5 and 1., but not 01, lest [1,000] pass for two elements. */
static bool has_leading_zero(const Parser *parser) {
    size_t first = peek(parser, 0) == '-';
    return peek(parser, first) == '0' && is_digit(peek(parser, first + 1));
}

static bool refuse_element(Parser *parser) {
    const char *word = parser->at + (peek(parser, 0) == '-');
    if (parser->end - word >= 3 && (!strncasecmp(word, "nan", 3) || !strncasecmp(word, "inf", 3)))
        return fail_at(parser, "NaN or infinity", "elements must be finite");
    return refuse_inside(parser, "expected a number");
}

static bool read_element(Parser *parser, float *element) {
    skip_space(parser);
    const char *after = decimal_read(parser->at, parser->end, element);
    if (!after || has_leading_zero(parser)) return refuse_element(parser);
    if (isinf(*element))
        return fail_at(parser, "number beyond float32", "the largest is 3.4028235e38");
    parser->at = after;
    return true;
}

/* Passes what follows an element, and returns it: a comma, a space for any blanks that are not
 * before a comma or the closing mark, or else 0. */
static char take_separator(Parser *parser, char closing) {
    const char *before = parser->at;
    if (accept(parser, ',')) return ',';
    return parser->at > before && parser->at < parser->end && *parser->at != closing ? ' ' : '\0';
}

/* Every separator must be like the first, lest [0,4 0,9] pass for four elements. */
static bool read_elements(Parser *parser, char closing, FloatArray *floats) {
    size_t room = MIN((size_t)(parser->end - parser->at) / 2 + 1, MAX_DIM), dim = 0;
    if (!array_reserve(floats, room, parser->error)) return false;
    char first = '\0', next;
    do {
        if (dim == MAX_DIM)
            return fail(parser->error, ERROR_INPUT, "a vector has at most %d dimensions", MAX_DIM);
        if (!read_element(parser, floats->items + dim++)) return false;
        next = take_separator(parser, closing);
        if (dim == 1) first = next;
    } while (next && next == first);
    floats->count = dim;
    if (next) return refuse_inside(parser, "use commas between all the elements, or between none");
    return accept(parser, closing) ||
           refuse_inside(parser, closing == ']' ? "expected ',' or ']'" : "expected ',' or '}'");
}

/* What follows the elements in numpy's repr(). */
static bool accept_call_end(Parser *parser) {
    if (accept(parser, ',') && !accept_word(parser, "dtype=float")) return false;
    while (is_digit(peek(parser, 0))) parser->at++;
    return accept(parser, ')');
}

static bool read_array(Parser *parser, FloatArray *floats) {
    bool call = accept_word(parser, "array(");
    char closing = peek(parser, 0) == '{' && peek(parser, 1) != '"' ? '}' : ']';
    if (!accept(parser, closing == '}' ? '{' : '['))
        return malformed(parser, "expected an array such as [1,2,3]") ||
               advise(parser->error, ", not \"%.*s\"",
                      utf8_quotable(parser->start, (size_t)(parser->end - parser->start)),
                      parser->start);
    skip_space(parser);
    if (peek(parser, 0) == closing)
        return fail_at(parser, "empty JSON array", "a vector has at least 1 dimension");
    if (!read_elements(parser, closing, floats)) return false;
    if (call && !accept_call_end(parser)) return malformed(parser, "expected ')'");
    skip_space(parser);
    return parser->at == parser->end || malformed(parser, "text after the array");
}

bool json_vector_read(const char *text, size_t length, FloatArray *floats, Error *error) {
    Parser parser = {text, skip_byte_order_mark(text, text + length), text + length, error};
    floats->count = 0;
    return read_array(&parser, floats);
}

bool json_vector_write(Buffer *text, const float *vector, int dim, Error *error) {
    return buffer_append(text, "[", 1, error) &&
           decimal_write_list(text, vector, dim, ',', ']', error);
}
