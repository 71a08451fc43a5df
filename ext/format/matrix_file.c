#include "format/matrix_file.h"

#include "base/half.h"
#include "kernel/kernel.h"

#include <inttypes.h>

enum { COLUMN_FLOATS = 1 << 22 };

size_t item_size(ItemType type) {
    return type == ITEM_FLOAT64 ? 8 : type == ITEM_FLOAT32 ? 4 : 2;
}

bool matrix_file_shape(MatrixReader *reader, size_t axes, uint64_t rows, uint64_t dim,
                       Error *error) {
    if (axes < 1 || axes > 2)
        return fail(error, ERROR_INPUT, "the %s array has %zu axes; reshape it to (rows, dim)",
                    reader->format, axes);
    if (dim < 1 || dim > MAX_DIM)
        return fail(error, ERROR_INPUT, "a vector has 1 to %d dimensions, not %" PRIu64, MAX_DIM,
                    dim);
    reader->rows = axes == 1 ? 1 : rows;
    reader->dim = (size_t)dim;
    return true;
}

bool matrix_file_start(MatrixReader *reader, Input *input, Error *error) {
    reader->start = input_offset(input);
    /* An odd span keeps a row's elements from all falling in one set of the CPU's cache. */
    reader->span = (size_t)MIN(reader->rows, COLUMN_FLOATS / reader->dim) | 1;
    uint64_t room = (input->size - reader->start) / reader->dim / item_size(reader->type);
    return reader->rows <= room || fail_truncated(reader->format, input->size, error);
}

static inline float read_item(const char *from, ItemType type, bool big_endian) {
    uint64_t bits = 0;
    memcpy(&bits, from, item_size(type));
    if (big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * item_size(type));
    if (type == ITEM_FLOAT16) return half_to_float((uint16_t)bits);
    if (type == ITEM_BFLOAT16) return float_from_bits((uint32_t)bits << 16);
    if (type == ITEM_FLOAT32) return float_from_bits((uint32_t)bits);
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    return (float)wide;
}

static inline void convert(float *restrict to, const char *from, size_t count, ItemType type,
                           bool big_endian) {
    for (size_t i = 0; i < count; i++)
        to[i] = read_item(from + i * item_size(type), type, big_endian);
}

static void convert_halves(float *to, const void *from, size_t count, bool big_endian) {
    if (big_endian || (uintptr_t)from % _Alignof(uint16_t))
        convert(to, from, count, ITEM_FLOAT16, big_endian);
    else
        kernels.elements->from_halves(to, from, (int)count);
}

static bool read_items(const MatrixReader *reader, Input *input, float *to, size_t count,
                       Error *error) {
    size_t size = count * item_size(reader->type);
    if (!input_need(input, size, reader->format, error)) return false;
    switch (reader->type) { /* a constant type lets each loop vectorize */
    case ITEM_FLOAT16: convert_halves(to, input->at, count, reader->big_endian); break;
    case ITEM_BFLOAT16: convert(to, input->at, count, ITEM_BFLOAT16, reader->big_endian); break;
    case ITEM_FLOAT32: convert(to, input->at, count, ITEM_FLOAT32, reader->big_endian); break;
    case ITEM_FLOAT64: convert(to, input->at, count, ITEM_FLOAT64, reader->big_endian); break;
    }
    input->at += size;
    return true;
}

static bool load_columns(MatrixReader *reader, Input *input, Error *error) {
    size_t count = (size_t)MIN(reader->span, reader->rows - reader->next_row);
    if (!array_reserve(&reader->columns, reader->dim * reader->span, error)) return false;
    for (size_t column = 0; column < reader->dim; column++) {
        uint64_t item = column * reader->rows + reader->next_row;
        if (!input_seek(input, reader->start + item * item_size(reader->type), error) ||
            !read_items(reader, input, reader->columns.items + column * reader->span, count, error))
            return false;
    }
    return true;
}

static bool gather_row(MatrixReader *reader, Input *input, float *row, Error *error) {
    size_t within = (size_t)(reader->next_row % reader->span);
    if (within == 0 && !load_columns(reader, input, error)) return false;
    for (size_t i = 0; i < reader->dim; i++)
        row[i] = reader->columns.items[i * reader->span + within];
    return true;
}

bool matrix_file_next(MatrixReader *reader, Input *input, FloatArray *floats, Error *error) {
    if (reader->next_row == reader->rows)
        return reader->ends_file && input_want(input, 1, error) &&
               fail(error, ERROR_INPUT, "more data follows the %s array, at offset %" PRIu64,
                    reader->format, input_offset(input));
    floats->count = 0;
    float *row = array_extend(floats, reader->dim, error);
    bool ok = row && (reader->by_column ? gather_row(reader, input, row, error)
                                        : read_items(reader, input, row, reader->dim, error));
    reader->next_row++;
    return ok;
}

void matrix_file_close(MatrixReader *reader) {
    array_free(&reader->columns);
}
