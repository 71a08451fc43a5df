#include "format/import.h"

#include "kernel/arithmetic.h"

#include <inttypes.h>
#include <string.h>

/* What people mistake for a file of vectors, by its first bytes. */
static const struct {
    const char *magic, *advice;
} MISTAKES[] = {
    {"\x1F\x8B", "compressed by gzip: unpack it first"},
    {"PK\x03\x04", "a zip or npz archive: unpack it first"},
    {"\xBA\x16\x4F\x2F", "a fastText model: use its .vec file"},
    {"\x80", "a Python pickle: in gensim, write it with save_word2vec_format"},
    {"\xFF\xFE", "UTF-16: save it as UTF-8"},
    {"\xFE\xFF", "UTF-16: save it as UTF-8"},
};

static bool starts_with(Input *input, const char *magic, Error *error) {
    return input_want(input, strlen(magic), error) && memcmp(input->at, magic, strlen(magic)) == 0;
}

bool import_open(Import *import, FileFormat format, Progress *progress, Error *error) {
    Input *input = &import->input;
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++)
        if (starts_with(input, MISTAKES[i].magic, error))
            return fail(error, ERROR_INPUT, "the file is %s", MISTAKES[i].advice);
    if (format == FORMAT_UNNAMED && starts_with(input, NPY_MAGIC, error)) format = FORMAT_NPY;
    if (failed(error)) return false;

    import->keyed = format != FORMAT_NPY;
    import->words = (WordReader){.input = input, .progress = progress, .format = format};
    return import->keyed ? word_file_open(&import->words, error)
                         : npy_open(&import->npy, input, error);
}

bool import_next(Import *import, Error *error) {
    if (import->keyed) return word_file_next(&import->words, &import->floats, error);
    if (!npy_next(&import->npy, &import->input, &import->floats, error)) return false;
    int at = vector_find_nonfinite(BUFFER_ITEMS(float, &import->floats), (int)import->npy.dim);
    return at < 0 || fail(error, ERROR_INPUT, "row %" PRIu64 ": element %d is " NOT_FINITE,
                          import->npy.next_row - 1, at);
}

void import_close(Import *import) {
    input_close(&import->input);
    word_file_close(&import->words);
    npy_close(&import->npy);
    buffer_free(&import->floats);
}
