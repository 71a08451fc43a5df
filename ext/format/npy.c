/* A .npy file holds, in order:
 *
 *   6 bytes   NPY_MAGIC
 *   2 bytes   the major and minor version
 *   a length  little-endian: 2 bytes in version 1, and 4 in versions 2 and 3
 *   a header  of that length: a Python dict of 'descr', 'fortran_order' and 'shape'
 *   elements  row after row, or column after column in Fortran order */
#include "format/npy.h"

#include "base/half.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAGIC_SIZE = sizeof NPY_MAGIC - 1,
    LENGTH_AT = MAGIC_SIZE + 2,
    MAX_HEADER = 10000, /* numpy.load's own limit */
    COLUMN_FLOATS = 1 << 22,
};

static bool fail_truncated(uint64_t offset, Error *error) {
    return fail(error, ERROR_INPUT, "the npy file is truncated: it ends at offset %" PRIu64,
                offset);
}

static bool need(Input *input, size_t size, Error *error) {
    return input_want(input, size, error) || fail_truncated(input->end_offset, error);
}

static bool read_header(Input *input, char header[static MAX_HEADER + 1], Error *error) {
    uint32_t length = 0;
    if (!need(input, LENGTH_AT + sizeof length, error)) return false;
    int version = (uint8_t)input->at[MAGIC_SIZE];
    if (memcmp(input->at, NPY_MAGIC, MAGIC_SIZE) != 0 || version < 1 || version > 3)
        return fail(error, ERROR_INPUT, "this is no npy file of version 1, 2 or 3");
    size_t length_size = version == 1 ? 2 : 4;
    memcpy(&length, input->at + LENGTH_AT, length_size);
    input->at += LENGTH_AT + length_size;
    if (length > MAX_HEADER)
        return fail(error, ERROR_INPUT, "the npy header is longer than %d bytes", MAX_HEADER);
    if (!need(input, length, error)) return false;
    memcpy(header, input->at, length);
    header[length] = '\0';
    input->at += length;
    return true;
}

/* Where an entry's value starts, past any quote; "" if there is no such entry. */
static const char *find_entry(const char *header, const char *name) {
    const char *at = strstr(header, name);
    if (!at) return "";
    at += strlen(name);
    return at + strspn(at, "'\": ");
}

static bool parse_type(NpyReader *reader, const char *type, Error *error) {
    size_t length = strcspn(type, "'\"");
    if (length != 3 || !strchr("<>", type[0]) || type[1] != 'f' || !strchr("248", type[2]))
        return fail(error, ERROR_INPUT,
                    "the npy array must hold float16, float32 or float64, not '%.*s'; "
                    "save it with astype('float32')",
                    (int)MIN(length, 20), type);
    reader->big_endian = type[0] == '>';
    reader->item_size = type[2] - '0';
    return true;
}

/* An array of one axis is a single vector. */
static bool parse_shape(NpyReader *reader, const char *at, Error *error) {
    uint64_t rows = 0, dim = 1;
    int axes = 0;
    for (at += *at == '('; is_digit(*at); axes++) {
        char *after;
        rows = dim;
        dim = strtoull(at, &after, 10);
        at = after + strspn(after, "L, "); /* Python 2 wrote 5L */
    }
    if (*at != ')') return fail(error, ERROR_INPUT, "the npy header has no valid shape");
    if (axes < 1 || axes > 2)
        return fail(error, ERROR_INPUT, "the npy array has %d axes; reshape it to (rows, dim)",
                    axes);
    if (dim < 1 || dim > MAX_DIM)
        return fail(error, ERROR_INPUT, "a vector has 1 to %d dimensions, not %" PRIu64, MAX_DIM,
                    dim);
    reader->rows = rows;
    reader->dim = (size_t)dim;
    return true;
}

static bool parse_order(NpyReader *reader, const char *at, Error *error) {
    reader->by_column = strncmp(at, "True", 4) == 0;
    return reader->by_column || strncmp(at, "False", 5) == 0 ||
           fail(error, ERROR_INPUT, "the npy header has no valid fortran_order");
}

bool npy_open(NpyReader *reader, Input *input, Error *error) {
    char header[MAX_HEADER + 1];
    if (!read_header(input, header, error) ||
        !parse_type(reader, find_entry(header, "descr"), error) ||
        !parse_order(reader, find_entry(header, "fortran_order"), error) ||
        !parse_shape(reader, find_entry(header, "shape"), error))
        return false;
    reader->start = input_offset(input);
    /* An odd span keeps a row's elements from all falling in one set of the CPU's cache. */
    reader->span = (size_t)MIN(reader->rows, COLUMN_FLOATS / reader->dim) | 1;
    uint64_t room = (input->size - reader->start) / reader->dim / (uint64_t)reader->item_size;
    return reader->rows <= room || fail_truncated(input->size, error);
}

static inline float read_item(const char *from, int size, bool big_endian) {
    uint64_t bits = 0;
    memcpy(&bits, from, (size_t)size);
    if (big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * size);
    if (size == 2) return half_to_float((uint16_t)bits);
    if (size == 4) return float_from_bits((uint32_t)bits);
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    return (float)wide;
}

static inline void convert(float *to, const char *from, size_t count, int size, bool big_endian) {
    for (size_t i = 0; i < count; i++) to[i] = read_item(from + i * (size_t)size, size, big_endian);
}

static bool read_items(const NpyReader *reader, Input *input, float *to, size_t count,
                       Error *error) {
    size_t size = count * (size_t)reader->item_size;
    if (!need(input, size, error)) return false;
    switch (reader->item_size) { /* a constant size lets each loop vectorize */
    case 2: convert(to, input->at, count, 2, reader->big_endian); break;
    case 4: convert(to, input->at, count, 4, reader->big_endian); break;
    default: convert(to, input->at, count, 8, reader->big_endian);
    }
    input->at += size;
    return true;
}

static bool load_columns(NpyReader *reader, Input *input, Error *error) {
    size_t count = (size_t)MIN(reader->span, reader->rows - reader->next_row);
    if (!buffer_reserve(&reader->columns, reader->dim * reader->span * sizeof(float), error))
        return false;
    for (size_t column = 0; column < reader->dim; column++) {
        uint64_t item = column * reader->rows + reader->next_row;
        float *to = BUFFER_ITEMS(float, &reader->columns) + column * reader->span;
        if (!input_seek(input, reader->start + item * (uint64_t)reader->item_size, error) ||
            !read_items(reader, input, to, count, error))
            return false;
    }
    return true;
}

static bool gather_row(NpyReader *reader, Input *input, float *row, Error *error) {
    size_t within = (size_t)(reader->next_row % reader->span);
    if (within == 0 && !load_columns(reader, input, error)) return false;
    const float *columns = BUFFER_ITEMS(float, &reader->columns);
    for (size_t i = 0; i < reader->dim; i++) row[i] = columns[i * reader->span + within];
    return true;
}

bool npy_next(NpyReader *reader, Input *input, Buffer *floats, Error *error) {
    if (reader->next_row == reader->rows)
        return input_want(input, 1, error) &&
               fail(error, ERROR_INPUT, "more data follows the npy array, at offset %" PRIu64,
                    input_offset(input));
    floats->size = 0;
    float *row = buffer_extend(floats, reader->dim * sizeof(float), error);
    bool ok = row && (reader->by_column ? gather_row(reader, input, row, error)
                                        : read_items(reader, input, row, reader->dim, error));
    reader->next_row++;
    return ok;
}

void npy_close(NpyReader *reader) {
    buffer_free(&reader->columns);
}

size_t npy_write_header(char out[static NPY_HEADER_SIZE], uint64_t rows, int dim) {
    enum { LENGTH = NPY_HEADER_SIZE - LENGTH_AT - 2 };
    char entries[LENGTH];
    snprintf(entries, sizeof entries,
             "{'descr': '<f4', 'fortran_order': False, 'shape': (%" PRIu64 ", %d), }", rows, dim);
    snprintf(out, NPY_HEADER_SIZE, NPY_MAGIC "%c%c%c%c%-*s", 1, 0, LENGTH, 0, LENGTH - 1, entries);
    out[NPY_HEADER_SIZE - 1] = '\n';
    return NPY_HEADER_SIZE;
}
