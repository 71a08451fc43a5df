/* JSONB is described at https://sqlite.org/jsonb.html. Each element is a header, with its type and
 * the size of its payload, and then the payload: a number's text, or an array's elements. */
#include "format/json_blob.h"

#include "base/text.h"
#include "format/decimal.h"
#include "format/json_vector.h"

#include <math.h>

typedef enum {
    JSONB_NULL = 0,
    JSONB_INT = 3,
    JSONB_INT5 = 4, /* hexadecimal */
    JSONB_FLOAT = 5,
    JSONB_FLOAT5 = 6, /* such as .5 and 5. */
    JSONB_ARRAY = 11,
    NO_NUMBER = 16,
} Type;

/* From this size on, floats do not even come near an array by chance. So an array with a flaw, such
 * as a null, counts as JSON too, and is refused. */
enum { UNMISTAKABLE_SIZE = 12 };

/* ASCII text */

typedef enum { UTF8, UTF16_LITTLE, UTF16_BIG } Encoding;

typedef struct {
    Span rest;
    Encoding encoding;
} Text;

/* The next character, or 0 at the end and for one of UTF-16 that takes both its bytes. */
static inline char peek(const Text *text) {
    const char *at = text->rest.at;
    if (text->encoding == UTF8) return (char)(at < text->rest.end ? *at : '\0');
    bool big = text->encoding == UTF16_BIG;
    return (char)(span_length(text->rest) >= 2 && !at[!big] ? at[big] : '\0');
}

static inline bool advance_if(Text *text, bool wanted) {
    if (wanted) text->rest.at += text->encoding == UTF8 ? 1 : 2;
    return wanted;
}

static inline bool accept(Text *text, char wanted) {
    return advance_if(text, peek(text) == wanted);
}

static inline bool accept_letter(Text *text, char lower_case) {
    return advance_if(text, (peek(text) | 0x20) == lower_case);
}

static inline void skip_space(Text *text) {
    while (advance_if(text, is_blank(peek(text)))) continue;
}

static inline bool accept_mark(Text *text, char mark) {
    skip_space(text);
    if (!accept(text, mark)) return false;
    skip_space(text);
    return true;
}

static inline bool accept_digits(Text *text) {
    const char *first = text->rest.at;
    while (advance_if(text, is_digit(peek(text)))) continue;
    return text->rest.at > first;
}

/* Numbers */

/* A hexadecimal digit's value, or -1. */
static int hex_digit(char c) {
    if (is_digit(c)) return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

static bool accept_hex_digits(Text *text) {
    const char *first = text->rest.at;
    while (advance_if(text, hex_digit(peek(text)) >= 0)) continue;
    return text->rest.at > first;
}

/* Passes a number of JSON5, and returns the strictest type that it fits. */
static inline Type accept_number(Text *text) {
    bool plus = !accept(text, '-') && accept(text, '+');
    bool zero = accept(text, '0');
    if (zero && accept_letter(text, 'x')) return accept_hex_digits(text) ? JSONB_INT5 : NO_NUMBER;
    bool whole = zero || accept_digits(text);
    bool point = accept(text, '.'), fraction = point && accept_digits(text);
    if (!whole && !fraction) return NO_NUMBER;
    bool exponent = accept_letter(text, 'e');
    if (exponent && !accept(text, '-')) accept(text, '+');
    if (exponent && !accept_digits(text)) return NO_NUMBER;
    if (!point && !exponent) return plus ? JSONB_INT5 : JSONB_INT;
    return plus || !whole || point != fraction ? JSONB_FLOAT5 : JSONB_FLOAT;
}

/* Digits that do not fit in 64 bits matter to the rounding only by whether any is not 0. */
static float read_hex_digits(const char *at, const char *end) {
    uint64_t bits = 0;
    for (; at < end && bits >> 60 == 0; at++) bits = bits << 4 | (uint64_t)hex_digit(*at);
    int dropped = (int)MIN(end - at, 64);
    for (; at < end; at++) bits |= *at != '0';
    return ldexpf((float)bits, 4 * dropped);
}

/* Of a well-formed number. One beyond float32 reads as an infinity. */
static float read_number(Span number) {
    float value;
    const char *stop = decimal_read(number.at, number.end, &value);
    if (stop == number.end) return value;
    return copysignf(read_hex_digits(stop + 1, number.end), value); /* it stopped at the x of 0x */
}

/* JSONB */

typedef struct {
    Type type;
    Span payload;
} Element;

/* The high four bits of a header are a size up to 11, or announce one of 1, 2, 4 or 8 bytes. */
static inline bool take_element(Span *rest, Element *element) {
    const uint8_t *header = (const uint8_t *)rest->at;
    uint64_t size = header[0] >> 4;
    size_t header_size = size < 12 ? 1 : 1 + ((size_t)1 << (size - 12));
    if (header_size > span_length(*rest)) return false;
    if (header_size > 1) size = 0;
    for (size_t i = 1; i < header_size; i++) size = size << 8 | header[i];
    if (size > span_length(*rest) - header_size) return false;
    *element = (Element){(Type)(header[0] & 0xF), span_of(header + header_size, (size_t)size)};
    rest->at = element->payload.end;
    return true;
}

static bool is_number(Element element) {
    Text text = {element.payload, UTF8};
    Type type = accept_number(&text);
    return type != NO_NUMBER && text.rest.at == text.rest.end &&
           (element.type == type || (element.type == JSONB_INT5 && type == JSONB_INT) ||
            (element.type == JSONB_FLOAT5 && type == JSONB_FLOAT));
}

/* Whether the blob is exactly one array; if so, gives its elements. */
static bool open_jsonb(Span blob, Span *elements) {
    Element array;
    if ((*blob.at & 0xF) != JSONB_ARRAY || !take_element(&blob, &array)) return false;
    *elements = array.payload;
    return blob.at == blob.end;
}

typedef struct {
    size_t numbers, flaws;
} Census;

/* The likely flaws are a null, which stands for a NaN, and the rows of a matrix. */
static bool count_elements(Span rest, bool nested, Census *census) {
    for (Element element; rest.at < rest.end;) {
        if (!take_element(&rest, &element)) return false;
        bool row = !nested && element.type == JSONB_ARRAY;
        bool null = element.type == JSONB_NULL && element.payload.at == element.payload.end;
        if (row ? !count_elements(element.payload, true, census) : !null && !is_number(element))
            return false;
        ++*(row || null ? &census->flaws : &census->numbers);
    }
    return true;
}

static bool is_jsonb_array(Span blob) {
    Span elements;
    Census census = {0};
    return open_jsonb(blob, &elements) && count_elements(elements, false, &census) &&
           census.flaws <= (span_length(blob) < UNMISTAKABLE_SIZE ? 0 : census.numbers);
}

static bool read_jsonb(Span rest, FloatArray *floats, Error *error) {
    size_t dim = 0, room = MIN(divide_up(span_length(rest), 2), MAX_DIM);
    if (!room)
        return fail(error, ERROR_INPUT, "empty JSONB array: a vector has at least 1 dimension");
    if (!array_reserve(floats, room, error)) return false;
    for (Element element; rest.at < rest.end && take_element(&rest, &element); dim++) {
        if (dim == MAX_DIM)
            return fail(error, ERROR_INPUT, "a vector has at most %d dimensions", MAX_DIM);
        if (element.type == JSONB_NULL || element.type == JSONB_ARRAY)
            return fail(error, ERROR_INPUT, "element %zu of the JSONB is %s, not a number", dim,
                        element.type == JSONB_NULL ? "null" : "an array");
        float value = read_number(element.payload);
        if (isinf(value))
            return fail(error, ERROR_INPUT, "element %zu of the JSONB is beyond float32", dim);
        floats->items[dim] = value;
    }
    floats->count = dim;
    return true;
}

/* JSON text. CAST(text AS BLOB) gives UTF-16 in a database of that encoding. */

static inline Text open_text(Span blob) {
    if (span_length(blob) < 2) return (Text){blob, UTF8};
    if (!blob.at[0]) return (Text){blob, UTF16_BIG};
    if (!blob.at[1]) return (Text){blob, UTF16_LITTLE};
    Span marked = {blob.at + 2, blob.end};
    if (memcmp(blob.at, "\xFE\xFF", 2) == 0) return (Text){marked, UTF16_BIG};
    if (memcmp(blob.at, "\xFF\xFE", 2) == 0) return (Text){marked, UTF16_LITTLE};
    return (Text){{skip_byte_order_mark(blob.at, blob.end), blob.end}, UTF8};
}

/* Whether the rest is printable, and ends by closing the array. */
static bool is_plain_text(Text text) {
    char last = '\0';
    for (; text.rest.at < text.rest.end; advance_if(&text, true)) {
        char c = peek(&text);
        if (is_blank(c)) continue;
        if (c < ' ' || c > '~') return false;
        last = c;
    }
    return last == ']';
}

static bool is_text_array(Span blob) {
    Text text = open_text(blob);
    if (!accept_mark(&text, '[')) return false;
    if (span_length(blob) >= UNMISTAKABLE_SIZE) return is_plain_text(text);
    if (peek(&text) != ']') {
        do {
            Type type = accept_number(&text);
            if (type != JSONB_INT && type != JSONB_FLOAT) return false;
        } while (accept_mark(&text, ','));
    }
    return accept_mark(&text, ']') && text.rest.at == text.rest.end;
}

static bool read_text(Text text, FloatArray *floats, Error *error) {
    if (text.encoding == UTF8)
        return json_vector_read(text.rest.at, span_length(text.rest), floats, error);
    size_t length = span_length(text.rest) / 2;
    char *ascii = allocate(length, 1, error);
    for (size_t i = 0; ascii && i < length; i++, text.rest.at += 2) ascii[i] = peek(&text);
    bool ok = ascii && json_vector_read(ascii, length, floats, error);
    deallocate(ascii);
    return ok;
}

/* JSONB starts with an array's header. Text ends in ], a blank, or their upper byte in UTF-16.
 * Few floats pass this test, so the rest is kept out of line. */
static bool may_be_array(const char *bytes, size_t size) {
    uint8_t last = (uint8_t)bytes[size - 1];
    return (bytes[0] & 0xF) == JSONB_ARRAY || last == ']' || last <= ' ';
}

static __attribute__((noinline)) bool is_array(Span blob) {
    return is_jsonb_array(blob) || is_text_array(blob);
}

bool json_blob_is_array(const void *bytes, size_t size) {
    return size > 0 && may_be_array(bytes, size) && is_array(span_of(bytes, size));
}

/* The [ of the text [1,23] is also the header of a JSONB array of that size. */
bool json_blob_read(const void *bytes, size_t size, FloatArray *floats, Error *error) {
    Span blob = span_of(bytes, size), elements;
    floats->count = 0;
    bool jsonb = open_jsonb(blob, &elements) && !is_text_array(blob);
    return jsonb ? read_jsonb(elements, floats, error) : read_text(open_text(blob), floats, error);
}
