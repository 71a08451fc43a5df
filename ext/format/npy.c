/* A .npy file holds, in order:
 *
 *   6 bytes   NPY_MAGIC
 *   2 bytes   the major and minor version
 *   a length  little-endian: 2 bytes in version 1, and 4 in versions 2 and 3
 *   a header  of that length: a Python dict of 'descr', 'fortran_order' and 'shape'
 *   elements  row after row, or column after column in Fortran order */
#include "format/npy.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAGIC_SIZE = sizeof NPY_MAGIC - 1,
    LENGTH_AT = MAGIC_SIZE + 2,
    MAX_HEADER = 10000, /* numpy.load's own limit */
};

static bool read_header(Input *input, char header[static MAX_HEADER + 1], Error *error) {
    uint32_t length = 0;
    if (!input_need(input, LENGTH_AT + sizeof length, "npy", error)) return false;
    int version = (uint8_t)input->at[MAGIC_SIZE];
    if (memcmp(input->at, NPY_MAGIC, MAGIC_SIZE) != 0 || version < 1 || version > 3)
        return fail(error, ERROR_INPUT, "this is no npy file of version 1, 2 or 3");
    size_t length_size = version == 1 ? 2 : 4;
    memcpy(&length, input->at + LENGTH_AT, length_size);
    input->at += LENGTH_AT + length_size;
    if (length > MAX_HEADER)
        return fail(error, ERROR_INPUT, "the npy header is longer than %d bytes", MAX_HEADER);
    if (!input_need(input, length, "npy", error)) return false;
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

static bool parse_type(MatrixReader *reader, const char *type, Error *error) {
    size_t length = strcspn(type, "'\"");
    if (length != 3 || !strchr("<>", type[0]) || type[1] != 'f' || !strchr("248", type[2]))
        return fail(error, ERROR_INPUT,
                    "the npy array must hold float16, float32 or float64, not '%.*s'; "
                    "save it with astype('float32')",
                    (int)MIN(length, 20), type);
    reader->big_endian = type[0] == '>';
    reader->type = type[2] == '2' ? ITEM_FLOAT16 : type[2] == '4' ? ITEM_FLOAT32 : ITEM_FLOAT64;
    return true;
}

static bool parse_shape(MatrixReader *reader, const char *at, Error *error) {
    uint64_t rows = 0, dim = 1;
    size_t axes = 0;
    for (at += *at == '('; is_digit(*at); axes++) {
        char *after;
        rows = dim;
        dim = strtoull(at, &after, 10);
        at = after + strspn(after, "L, "); /* Python 2 wrote 5L */
    }
    if (*at != ')') return fail(error, ERROR_INPUT, "the npy header has no valid shape");
    return matrix_file_shape(reader, axes, rows, dim, error);
}

static bool parse_order(MatrixReader *reader, const char *at, Error *error) {
    reader->by_column = strncmp(at, "True", 4) == 0;
    return reader->by_column || strncmp(at, "False", 5) == 0 ||
           fail(error, ERROR_INPUT, "the npy header has no valid fortran_order");
}

bool npy_open(MatrixReader *reader, Input *input, Error *error) {
    char header[MAX_HEADER + 1];
    *reader = (MatrixReader){.format = "npy", .ends_file = true};
    return read_header(input, header, error) &&
           parse_type(reader, find_entry(header, "descr"), error) &&
           parse_order(reader, find_entry(header, "fortran_order"), error) &&
           parse_shape(reader, find_entry(header, "shape"), error) &&
           matrix_file_start(reader, input, error);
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
