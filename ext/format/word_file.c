/* The four formats:
 *
 *   word2vec text, fastText   a header line "ROWS DIM", then a line for each row (see word_line.c)
 *   GloVe                     the same without the header
 *   TSV                       the same without the keys either (see number_line.c)
 *   word2vec binary           the header, then for each row: the key, a space, DIM little-endian
 *                             float32, and in word2vec.c's files but not gensim's, a newline */
#include "format/word_file.h"

#include "format/decimal.h"
#include "format/number_line.h"
#include "format/word_line.h"
#include "kernel/arithmetic.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_LINE = 1 << 24,
    SAMPLE = 1 << 16, /* bytes that show what kind of file this is */
    LONG_KEY = 48,    /* bytes; no word2vec.c cuts a token shorter */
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
    reader->has_header = reader->format != FORMAT_GLOVE && reader->format != FORMAT_TSV &&
                         decimal_read_count(&line, &reader->promised) &&
                         decimal_read_count(&line, &dim) && line.at == line.end;
    if (!reader->has_header) return true;
    if (!set_dim(reader, dim, error)) return false;
    reader->input->at += size;
    reader->line++;
    return true;
}

static bool has_controls(Span bytes) {
    for (const char *at = bytes.at; at < bytes.end; at++)
        if ((uint8_t)*at < ' ' && !is_blank(*at)) return true;
    return false;
}

static bool looks_like_text(Span bytes) {
    if (has_controls(bytes)) return false;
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
    FloatArray floats = {0};
    bool is_row = peek_first_row(reader, &line, &size, error) &&
                  word_line_read(line, reader->dim, &key, &floats, error) &&
                  floats.count == reader->dim;
    array_free(&floats);
    return !is_row;
}

bool word_file_open(WordReader *reader, Error *error) {
    Span start = sample(reader->input, error);
    if (failed(error)) return false;
    reader->input->at = skip_byte_order_mark(start.at, start.end);
    reader->newline = contains(start, '\r') && !contains(start, '\n') ? '\r' : '\n';
    reader->line = 1;
    reader->named = reader->format != FORMAT_UNNAMED;
    if (!read_header(reader, error)) return false;

    if (reader->format == FORMAT_WORD2VEC_BINARY) {
        if (!reader->has_header) return fail_here(reader, error, "%s", "expected \"ROWS DIM\"");
        reader->binary = true;
    } else if (reader->has_header && reader->format != FORMAT_WORD2VEC_TEXT) {
        reader->binary = detect_binary(reader, error);
    } else if (!reader->named &&
               number_lines_detect(sample(reader->input, error), reader->newline)) {
        reader->format = FORMAT_TSV;
    }
    return !failed(error);
}

/* word2vec.c cuts long tokens at a byte count, so a key may end inside a character. But so do short
 * keys of other encodings, such as Latin-1's caf\xE9 and caf\xE8, which must not become one. So a
 * cut key must be long, or show that it is UTF-8: by a whole character beyond ASCII, or by the
 * first byte of its accented Latin letters. */
static bool is_cut_utf8(Span key, Utf8Check check) {
    bool shown = span_length(key) >= LONG_KEY || key.at[check.valid] == '\xC3';
    for (size_t i = 0; i < check.valid; i++) shown |= key.at[i] & 0x80;
    return check.cut && shown;
}

static bool keep_key(WordReader *reader, Span key, Error *error) {
    Utf8Check check = utf8_check(key.at, span_length(key));
    if ((check.valid < span_length(key) && !is_cut_utf8(key, check)) || contains(key, '\0'))
        return fail_here(reader, error, "%s",
                         "the key is not UTF-8 text; iconv can convert a text file");
    reader->key.size = 0;
    return buffer_append(&reader->key, key.at, check.valid, error) &&
           (!check.cut || buffer_append(&reader->key, "\xEF\xBF\xBD", 3, error));
}

static bool check_finite(const WordReader *reader, const FloatArray *floats, Error *error) {
    int at = vector_find_nonfinite(floats->items, (int)reader->dim);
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

/* Whether the first field of a first row might as well be an element: it is a fraction, or one of
 * several whole numbers between tabs. */
static bool may_be_element(Span line, Span key) {
    float number;
    if (decimal_read(key.at, key.end, &number) != key.end) return false;
    return contains(key, '.') || (contains(line, '\t') && !number_line_has_fraction(line));
}

/* Takes the dimension from the first row of a file with no header, and refuses any other misfit. */
static bool settle_misfit(WordReader *reader, Span line, Span key, size_t count, Error *error) {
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
    if (reader->format != FORMAT_GLOVE && may_be_element(line, key))
        return fail_here(
            reader, error,
            "name the format: glove if \"%.*s\" is a key, or tsv if the rows have none", shown,
            key.at);
    return set_dim(reader, count, error);
}

static bool check_promised(const WordReader *reader, Error *error) {
    return !reader->has_header || reader->rows < reader->promised ||
           fail_here(reader, error, "more rows than the header's %" PRIu64, reader->promised);
}

static bool next_text(WordReader *reader, FloatArray *floats, Error *error) {
    Span line, key;
    size_t size;
    if (!find_line(reader, &line, &size, error) || !check_promised(reader, error) ||
        !word_line_read(line, reader->dim, &key, floats, error) || !keep_key(reader, key, error))
        return false;
    size_t count = floats->count;
    if ((!count || count != reader->dim) && !settle_misfit(reader, line, key, count, error))
        return false;
    if (!check_finite(reader, floats, error)) return false;
    reader->input->at += size;
    reader->line++;
    return true;
}

static bool check_numbers(WordReader *reader, Span line, const FloatArray *floats, Span fault,
                          Error *error) {
    if (fault.at && spells_nonfinite(fault))
        return fail_here(reader, error, "element %zu is " NOT_FINITE, floats->count);
    if (fault.at)
        return fail_here(reader, error, "expected a number, but found \"%.*s\"",
                         utf8_quotable(fault.at, span_length(fault)), fault.at);
    if (reader->dim)
        return floats->count == reader->dim ||
               fail_here(reader, error, "expected %zu numbers, not %zu", reader->dim,
                         floats->count);
    if (!reader->named && number_line_counts_up(line, floats))
        return fail_here(reader, error, "%s",
                         "these seem to be the numbers of the columns; leave that line out, or "
                         "name the format tsv if it is a vector");
    return set_dim(reader, floats->count, error);
}

static bool next_numbers(WordReader *reader, FloatArray *floats, Error *error) {
    Span line, fault;
    size_t size;
    for (bool found = false; !found; reader->input->at += size, reader->line++) {
        if (!find_line(reader, &line, &size, error)) return false;
        found = !number_line_is_comment(line);
        if (found && !(number_line_read(line, floats, &fault, error) &&
                       check_numbers(reader, line, floats, fault, error) &&
                       check_finite(reader, floats, error)))
            return false;
    }
    return true;
}

/* A file with no header is taken for GloVe's for want of anything else. If it has not even one row
 * of that, and is binary or has no numbers, then what is wrong with the row is beside the point. */
static bool next_guessed(WordReader *reader, FloatArray *floats, Error *error) {
    bool binary = has_controls(sample(reader->input, error));
    Error first = {0};
    if (next_text(reader, floats, &first)) return true;
    Span key = span_of(reader->key.bytes ? (char *)reader->key.bytes : "", reader->key.size);
    bool has_numbers = floats->count || spells_nonfinite(last_field(key));
    if (first.kind == ERROR_INPUT && (binary || !has_numbers))
        fail(error, ERROR_INPUT, "unknown format: the known ones are " FORMAT_LIST "%s%s",
             binary ? "" : "; ", binary ? "" : first.message);
    error_adopt(error, &first);
    return false;
}

static bool skip_newlines(WordReader *reader, Error *error) {
    Input *input = reader->input;
    for (; input_want(input, 1, error); input->at++) {
        if (*input->at != '\n' && *input->at != '\r') return true;
        if (!progress_poll(reader->progress, error)) break;
    }
    return false;
}

static bool next_binary(WordReader *reader, FloatArray *floats, Error *error) {
    Input *input = reader->input;
    size_t length, size = reader->dim * sizeof(float);
    if (!skip_newlines(reader, error) || !check_promised(reader, error) ||
        !input_find(input, ' ', MAX_BINARY_KEY, &length, error))
        return false;
    if (length > MAX_BINARY_KEY)
        return fail_here(reader, error, "a key is longer than %d bytes", MAX_BINARY_KEY);
    floats->count = 0;
    if (!input_want(input, length + 1 + size, error) ||
        !keep_key(reader, span_of(input->at, length), error) ||
        !array_reserve(floats, reader->dim, error))
        return false;
    floats->count = reader->dim;
    memcpy(floats->items, input->at + length + 1, size);
    if (!check_finite(reader, floats, error)) return false;
    input->at += length + 1 + size;
    return true;
}

static bool next_row(WordReader *reader, FloatArray *floats, Error *error) {
    if (reader->binary) return next_binary(reader, floats, error);
    if (reader->format == FORMAT_TSV) return next_numbers(reader, floats, error);
    return reader->named || reader->dim ? next_text(reader, floats, error)
                                        : next_guessed(reader, floats, error);
}

bool word_file_next(WordReader *reader, FloatArray *floats, Error *error) {
    if (next_row(reader, floats, error)) {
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
