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

static bool fail_at(const Parser *parser, const char *what, const char *why) {
    return fail(parser->error, ERROR_INPUT, "%s at offset %td: %s", what,
                parser->at - parser->start, why);
}

static bool malformed(const Parser *parser, const char *why) {
    return fail_at(parser, "malformed JSON", why);
}

/* JSON forbids some of what decimal_read takes: +1, .5, 01 and 1. */
static bool is_json_number(const Parser *parser) {
    size_t first = peek(parser, 0) == '-', point = first;
    while (is_digit(peek(parser, point))) point++;
    if (point == first || (peek(parser, first) == '0' && point > first + 1)) return false;
    return peek(parser, point) != '.' || is_digit(peek(parser, point + 1));
}

static bool refuse_element(const Parser *parser) {
    const char *word = parser->at + (peek(parser, 0) == '-');
    if (parser->end - word >= 3 && (!strncasecmp(word, "nan", 3) || !strncasecmp(word, "inf", 3)))
        return fail_at(parser, "NaN or infinity", "elements must be finite");
    return malformed(parser, "expected a number");
}

static bool read_element(Parser *parser, float *element) {
    skip_space(parser);
    if (!is_json_number(parser)) return refuse_element(parser);
    const char *after = decimal_read(parser->at, parser->end, element);
    if (isinf(*element))
        return fail_at(parser, "number beyond float32", "the largest is 3.4028235e38");
    parser->at = after;
    return true;
}

static bool read_elements(Parser *parser, Buffer *floats) {
    size_t room = MIN((size_t)(parser->end - parser->at) / 2 + 1, MAX_DIM), dim = 0;
    if (!buffer_reserve(floats, room * sizeof(float), parser->error)) return false;
    do {
        if (dim == MAX_DIM)
            return fail(parser->error, ERROR_INPUT, "a vector has at most %d dimensions", MAX_DIM);
        if (!read_element(parser, BUFFER_ITEMS(float, floats) + dim++)) return false;
    } while (accept(parser, ','));
    floats->size = dim * sizeof(float);
    return true;
}

bool json_vector_read(const char *text, size_t length, Buffer *floats, Error *error) {
    Parser parser = {text, skip_byte_order_mark(text, text + length), text + length, error};
    floats->size = 0;
    if (!accept(&parser, '['))
        return malformed(&parser, "expected an array such as [1,2,3]") ||
               advise(error, ", not \"%.*s\"", utf8_quotable(text, length), text);
    skip_space(&parser);
    if (peek(&parser, 0) == ']')
        return fail_at(&parser, "empty JSON array", "a vector has at least 1 dimension");
    if (!read_elements(&parser, floats)) return false;
    if (!accept(&parser, ']')) return malformed(&parser, "expected ',' or ']'");
    skip_space(&parser);
    return parser.at == parser.end || malformed(&parser, "text after the array");
}

bool json_vector_write(Buffer *text, const float *vector, int dim, Error *error) {
    return buffer_append(text, "[", 1, error) &&
           decimal_write_list(text, vector, dim, ',', ']', error);
}
