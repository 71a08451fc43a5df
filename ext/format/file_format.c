#include "format/file_format.h"

#include "base/common.h"

#include <strings.h>

static const struct {
    const char *name;
    FileFormat format;
} NAMES[] = {
    {"word2vec", FORMAT_WORD2VEC},
    {"word2vec-text", FORMAT_WORD2VEC_TEXT},
    {"word2vec-binary", FORMAT_WORD2VEC_BINARY},
    {"glove", FORMAT_GLOVE},
    {"fasttext", FORMAT_WORD2VEC_TEXT},
    {"tsv", FORMAT_TSV},
    {"npy", FORMAT_NPY},
    {"fvecs", FORMAT_FVECS},
    {"safetensors", FORMAT_SAFETENSORS},
    {"vec", FORMAT_WORD2VEC_TEXT}, /* the usual endings of file names */
    {"bin", FORMAT_WORD2VEC_BINARY},
};

bool file_format_parse(const char *name, FileFormat *format, Error *error) {
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        *format = NAMES[i].format;
        if (strcasecmp(name, NAMES[i].name) == 0) return true;
    }
    return fail(error, ERROR_INPUT,
                "no format \"%.40s\"; the formats are word2vec-text, word2vec-binary, " FORMAT_LIST,
                name);
}
