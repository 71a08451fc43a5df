/* The binary formats come out byte for byte as gensim and numpy write them. */
#include "format/export.h"

#include "base/text.h"
#include "format/decimal.h"
#include "format/npy.h"
#include "format/word_file.h"

#include <inttypes.h>
#include <string.h>

/* Why a key would not read back as itself, here or in gensim; NULL if it would. */
static const char *key_fault(const char *key, size_t length) {
    if (length == 0) return "it is empty or NULL";
    if (length > MAX_BINARY_KEY) return "it is too long";
    for (size_t i = 0; i < length; i++)
        if (is_blank(key[i])) return "it has a space, tab or line break; replace those, say by _";
    if (utf8_check(key, length).valid < length || memchr(key, '\0', length))
        return "it is not UTF-8 text";
    return NULL;
}

static bool write_key(Export *export, const char *key, size_t length, Error *error) {
    const char *fault = key_fault(key, length);
    if (fault)
        return fail(error, ERROR_INPUT, "the format cannot hold the key \"%.*s\": %s",
                    utf8_quotable(key, length), key, fault);
    return buffer_append(&export->bytes, key, length, error) &&
           buffer_append(&export->bytes, " ", 1, error);
}

bool export_row(Export *export, const char *key, size_t key_length, const float *vector, int dim,
                Error *error) {
    export->dim = dim;
    export->rows++;
    FileFormat format = export->format;
    if (format == FORMAT_SAFETENSORS)
        return fail(error, ERROR_INPUT, "safetensors can only be read; npy holds the same");
    if (file_format_has_keys(format) && !write_key(export, key, key_length, error)) return false;
    if (format == FORMAT_FVECS &&
        !buffer_append(&export->bytes, &(int32_t){dim}, sizeof(int32_t), error))
        return false;
    if (format == FORMAT_NPY || format == FORMAT_FVECS || format == FORMAT_WORD2VEC_BINARY)
        return buffer_append(&export->bytes, vector, (size_t)dim * sizeof(float), error);
    return decimal_write_list(&export->bytes, vector, dim, format == FORMAT_TSV ? '\t' : ' ', '\n',
                              error);
}

bool export_finish(Export *export, Error *error) {
    if (export->format == FORMAT_GLOVE || export->format == FORMAT_TSV ||
        export->format == FORMAT_FVECS)
        return true;
    char header[NPY_HEADER_SIZE];
    size_t size = export->format == FORMAT_NPY
                      ? npy_write_header(header, export->rows, export->dim)
                      : (size_t)snprintf(header, sizeof header, "%" PRIu64 " %d\n", export->rows,
                                         export->dim);
    Buffer *file = &export->bytes;
    if (!buffer_extend(file, size, error)) return false;
    memmove(file->bytes + size, file->bytes, file->size - size);
    memcpy(file->bytes, header, size);
    return true;
}
