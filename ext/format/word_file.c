/* The three formats:
 *
 *   word2vec text, fastText   a header line "ROWS DIM", then a line for each row (see word_line.c)
 *   GloVe                     the same without the header
 *   word2vec binary           the header, then for each row: the key, a space, DIM little-endian
 *                             float32, and in word2vec.c's files but not gensim's, a newline */
#include "format/word_file.h"

#include "format/decimal.h"
#include "format/word_line.h"
#include "kernel/arithmetic.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_LINE = 1 << 24,
    SAMPLE = 1 << 16, /* bytes that show what kind of file this is */
};

/* Fails, naming the place: a line of text, or the offset of a binary row. */
#define fail_here(reader, error, format, ...)                                                      \
    fail(error, ERROR_INPUT, "%s %" PRIu64 ": " format, (reader)->binary ? "offset" : "line",      \
         (reader)->binary ? input_offset((reader)->input) : (reader)->line, __VA_ARGS__)

static Span sample(Input *input, Error *error) {
    input_want(input, SAMPLE, error);
    return span_of(input->at, MIN(input_available(input), SAMPLE));
}

static bool contains(Span span, char byte) {
    return memchr(span.at, byte, span_length(span));
}

/* The next line, without the blanks at its end, and its whole size. It stays in the input. */
static bool peek_line(WordReader *reader, Span *line, size_t *size, Error *error) {
    Input *input = reader->input;
    if (!input_find(input, reader->newline, MAX_LINE, size, error)) return false;
    *line = span_of(input->at, MIN(*size, MAX_LINE));
    while (line->end > line->at && is_blank(line->end[-1])) line->end--;
    *size = MIN(*size + 1, input_available(input));
    return true;
}

/* Moves to the next line that is not blank, and peeks at it. False at the end, or on an error. */
static bool find_line(WordReader *reader, Span *line, size_t *size, Error *error) {
    while (peek_line(reader, line, size, error) && *size) {
        if (*size > MAX_LINE) return fail_here(reader, error, "longer than %d bytes", MAX_LINE);
        if (span_length(*line)) return true;
        reader->input->at += *size;
        reader->line++;
        if (!progress_poll(reader->progress, error)) break;
    }
    return false;
}

static bool read_count(Span *text, uint64_t *count) {
    const char *first = text->at = skip_blanks(text->at, text->end);
    for (*count = 0; text->at < text->end && is_digit(*text->at); text->at++)
        *count = MIN(*count, UINT64_MAX / 16) * 10 + (uint64_t)(*text->at - '0');
    return text->at > first;
}

static bool set_dim(WordReader *reader, uint64_t dim, Error *error) {
    reader->dim = (size_t)dim;
    return (dim >= 1 && dim <= MAX_DIM) ||
           fail_here(reader, error, "a vector has 1 to %d dimensions, not %" PRIu64, MAX_DIM, dim);
}

static bool read_header(WordReader *reader, Error *error) {
    Span line;
    size_t size;
    uint64_t dim;
    if (!find_line(reader, &line, &size, error))
        return fail(error, ERROR_INPUT, "the file is empty");
    reader->has_header = reader->format != FORMAT_GLOVE && read_count(&line, &reader->promised) &&
                         read_count(&line, &dim) && line.at == line.end;
    if (!reader->has_header) return true;
    if (!set_dim(reader, dim, error)) return false;
    reader->input->at += size;
    reader->line++;
    return true;
}

static bool looks_like_text(Span bytes) {
    for (const char *at = bytes.at; at < bytes.end; at++)
        if ((uint8_t)*at < ' ' && !is_blank(*at)) return false;
    Utf8Check check = utf8_check(bytes.at, span_length(bytes));
    return check.cut || check.valid == span_length(bytes);
}

/* Passes only what both text and binary would: lines with nothing but their ends. */
static bool peek_first_row(WordReader *reader, Span *line, size_t *size, Error *error) {
    while (peek_line(reader, line, size, error) && progress_poll(reader->progress, error)) {
        const char *at = reader->input->at, *end = at + *size;
        while (at < end && (*at == '\n' || *at == '\r')) at++;
        if (at < end || *size == 0) return true;
        reader->input->at = end;
        reader->line++;
    }
    return false;
}

/* Both tests are needed: text may have odd bytes in its keys, or a ragged first row. */
static bool detect_binary(WordReader *reader, Error *error) {
    if (looks_like_text(sample(reader->input, error))) return false;
    Span line, key;
    size_t size;
    Buffer floats = {0};
    bool is_row = peek_first_row(reader, &line, &size, error) &&
                  word_line_read(line, reader->dim, &key, &floats, error) &&
                  BUFFER_COUNT(float, &floats) == reader->dim;
    buffer_free(&floats);
    return !is_row;
}

bool word_file_open(WordReader *reader, Error *error) {
    Span start = sample(reader->input, error);
    if (failed(error)) return false;
    reader->input->at = skip_byte_order_mark(start.at, start.end);
    reader->newline = contains(start, '\r') && !contains(start, '\n') ? '\r' : '\n';
    reader->line = 1;
    if (!read_header(reader, error)) return false;

    if (reader->format == FORMAT_WORD2VEC_BINARY) {
        if (!reader->has_header) return fail_here(reader, error, "%s", "expected \"ROWS DIM\"");
        reader->binary = true;
    } else if (reader->has_header && reader->format != FORMAT_WORD2VEC_TEXT) {
        reader->binary = detect_binary(reader, error);
    }
    return !failed(error);
}

/* word2vec.c cuts long tokens at a byte count, so a key may end inside a character. */
static bool keep_key(WordReader *reader, Span key, Error *error) {
    Utf8Check check = utf8_check(key.at, span_length(key));
    if ((!check.cut && check.valid < span_length(key)) || contains(key, '\0'))
        return fail_here(reader, error, "%s",
                         "the key is not UTF-8 text; iconv can convert a text file");
    reader->key.size = 0;
    return buffer_append(&reader->key, key.at, check.valid, error) &&
           (!check.cut || buffer_append(&reader->key, "\xEF\xBF\xBD", 3, error));
}

static bool check_finite(const WordReader *reader, const Buffer *floats, Error *error) {
    int at = vector_find_nonfinite(BUFFER_ITEMS(float, floats), (int)reader->dim);
    return at < 0 || fail_here(reader, error, "element %d is " NOT_FINITE, at);
}

static Span last_field(Span text) {
    Span field = {text.end, text.end};
    while (field.at > text.at && !is_blank(field.at[-1])) field.at--;
    return field;
}

static bool spells_nonfinite(Span field) {
    static const char *const WORDS[] = {"nan", "-nan", "inf", "-inf", "infinity", "-infinity"};
    size_t length = span_length(field);
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (strlen(WORDS[i]) == length && strncasecmp(field.at, WORDS[i], length) == 0) return true;
    return false;
}

static bool is_fraction(Span key) {
    float number;
    return decimal_read(key.at, key.end, &number) == key.end && contains(key, '.');
}

/* Takes the dimension from the first row of a file with no header, and refuses any other misfit. */
static bool settle_misfit(WordReader *reader, Span key, size_t count, Error *error) {
    Span last = last_field(key);
    if (last.at > key.at && spells_nonfinite(last))
        return fail_here(reader, error, "an element is %s", NOT_FINITE);
    if (count == 0)
        return fail_here(reader, error, "expected a key and then numbers, but found \"%.*s\"",
                         utf8_quotable(last.at, span_length(last)), last.at);
    int shown = utf8_quotable(key.at, span_length(key));
    if (reader->dim)
        return fail_here(reader, error, "expected %zu numbers after \"%.*s\", not %zu", reader->dim,
                         shown, key.at, count);
    if (reader->format != FORMAT_GLOVE && is_fraction(key))
        return fail_here(reader, error,
                         "the row seems to have no key; if \"%.*s\" is one, name the format glove",
                         shown, key.at);
    return set_dim(reader, count, error);
}

static bool check_promised(const WordReader *reader, Error *error) {
    return !reader->has_header || reader->rows < reader->promised ||
           fail_here(reader, error, "more rows than the header's %" PRIu64, reader->promised);
}

static bool next_text(WordReader *reader, Buffer *floats, Error *error) {
    Span line, key;
    size_t size;
    if (!find_line(reader, &line, &size, error) || !check_promised(reader, error) ||
        !word_line_read(line, reader->dim, &key, floats, error) || !keep_key(reader, key, error))
        return false;
    size_t count = BUFFER_COUNT(float, floats);
    if ((!count || count != reader->dim) && !settle_misfit(reader, key, count, error)) return false;
    if (!check_finite(reader, floats, error)) return false;
    reader->input->at += size;
    reader->line++;
    return true;
}

static bool skip_newlines(WordReader *reader, Error *error) {
    Input *input = reader->input;
    for (; input_want(input, 1, error); input->at++) {
        if (*input->at != '\n' && *input->at != '\r') return true;
        if (!progress_poll(reader->progress, error)) break;
    }
    return false;
}

static bool next_binary(WordReader *reader, Buffer *floats, Error *error) {
    Input *input = reader->input;
    size_t length, size = reader->dim * sizeof(float);
    if (!skip_newlines(reader, error) || !check_promised(reader, error) ||
        !input_find(input, ' ', MAX_BINARY_KEY, &length, error))
        return false;
    if (length > MAX_BINARY_KEY)
        return fail_here(reader, error, "a key is longer than %d bytes", MAX_BINARY_KEY);
    floats->size = 0;
    if (!input_want(input, length + 1 + size, error) ||
        !keep_key(reader, span_of(input->at, length), error) ||
        !buffer_append(floats, input->at + length + 1, size, error) ||
        !check_finite(reader, floats, error))
        return false;
    input->at += length + 1 + size;
    return true;
}

bool word_file_next(WordReader *reader, Buffer *floats, Error *error) {
    if (reader->binary ? next_binary(reader, floats, error) : next_text(reader, floats, error)) {
        reader->rows++;
        return true;
    }
    return reader->has_header && reader->rows < reader->promised &&
           fail_here(reader, error, "the file is truncated: it has %" PRIu64 " of %" PRIu64 " rows",
                     reader->rows, reader->promised);
}

void word_file_close(WordReader *reader) {
    buffer_free(&reader->key);
}
