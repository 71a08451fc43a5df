#include "format/import.h"

#include "format/fvecs.h"
#include "format/npy.h"
#include "format/safetensors.h"
#include "kernel/arithmetic.h"

#include <inttypes.h>
#include <string.h>

#define PICKLE "a Python pickle: in gensim, write it with save_word2vec_format"

/* What people mistake for a file of vectors, by its first bytes. */
static const struct {
    const char *magic, *advice;
} MISTAKES[] = {
    {"\x1F\x8B\x08", "compressed by gzip: unpack it first"},
    {"PK\x03\x04", "a zip or npz archive: unpack it first"},
    {"\xBA\x16\x4F\x2F", "a fastText model: use its .vec file"},
    {"\x80\x02", PICKLE},
    {"\x80\x03", PICKLE},
    {"\x80\x04\x95", PICKLE},
    {"\x80\x05\x95", PICKLE},
    {"\xFF\xFE", "UTF-16: save it as UTF-8"},
    {"\xFE\xFF", "UTF-16: save it as UTF-8"},
};

static bool starts_with(Input *input, const char *magic, Error *error) {
    return input_want(input, strlen(magic), error) && memcmp(input->at, magic, strlen(magic)) == 0;
}

/* The formats that start with text are left for the reader of words to tell apart. */
static FileFormat detect_binary(Input *input, Error *error) {
    if (starts_with(input, NPY_MAGIC, error)) return FORMAT_NPY;
    if (safetensors_detect(input, error)) return FORMAT_SAFETENSORS;
    return fvecs_detect(input, error) ? FORMAT_FVECS : FORMAT_UNNAMED;
}

/* fvecs and safetensors start with a small number, whose low bytes may spell a magic by chance. */
static bool check_mistakes(Input *input, Error *error) {
    if (input_want(input, 4, error) && memcmp(input->at + 2, "\0\0", 2) == 0) return true;
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++)
        if (starts_with(input, MISTAKES[i].magic, error))
            return fail(error, ERROR_INPUT, "the file is %s", MISTAKES[i].advice);
    return !failed(error);
}

static bool open_words(Import *import, Error *error) {
    import->words = (WordReader){
        .input = &import->input, .progress = import->progress, .format = import->format};
    bool opened = word_file_open(&import->words, error);
    import->format = import->words.format;
    return opened;
}

bool import_open(Import *import, Error *error) {
    Input *input = &import->input;
    bool named = import->format != FORMAT_UNNAMED;
    if (!named) import->format = detect_binary(input, error);
    if (!check_mistakes(input, error)) return false;
    if (import->tensor && import->format != FORMAT_SAFETENSORS)
        return fail(error, ERROR_INPUT, "the option tensor is only for safetensors files");
    switch (import->format) {
    case FORMAT_NPY: return npy_open(&import->matrix, input, error);
    case FORMAT_SAFETENSORS: return safetensors_open(&import->matrix, input, import->tensor, error);
    case FORMAT_FVECS: return named || fvecs_check_floats(input, error);
    default: return open_words(import, error);
    }
}

static bool check_finite(const Import *import, Error *error) {
    int at = vector_find_nonfinite(import->floats.items, (int)import->floats.count);
    return at < 0 ||
           fail(error, ERROR_INPUT, "row %" PRIu64 ": element %d is " NOT_FINITE, import->rows, at);
}

static bool read_row(Import *import, Error *error) {
    switch (import->format) {
    case FORMAT_NPY:
    case FORMAT_SAFETENSORS:
        return matrix_file_next(&import->matrix, &import->input, &import->floats, error) &&
               check_finite(import, error);
    case FORMAT_FVECS:
        return fvecs_next(&import->input, &import->floats, error) && check_finite(import, error);
    default: return word_file_next(&import->words, &import->floats, error);
    }
}

bool import_next(Import *import, Error *error) {
    bool found = read_row(import, error);
    import->rows += found;
    return found;
}

void import_close(Import *import) {
    input_close(&import->input);
    word_file_close(&import->words);
    matrix_file_close(&import->matrix);
    array_free(&import->floats);
}
