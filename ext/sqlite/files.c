/* Files of vectors: vec_import, vec_import_file and vec_export. */
#include "base/text.h"
#include "format/export.h"
#include "format/import.h"
#include "sqlite/options.h"
#include "sqlite/registry.h"
#include "sqlite/vector.h"

#include <string.h>

enum { COPY_STEP = 2 << 20 };

static bool read_format(sqlite3_value *value, FileFormat *format, Error *error) {
    size_t length;
    const char *name = value_text(value, &length, error);
    return name && file_format_parse(name, format, error);
}

typedef struct {
    Import import;
    Progress progress;
    char *copy; /* of vec_import's argument */
    bool is_text;
} Reading;

typedef struct {
    char *format, *tensor;
} Names;

static const Option IMPORT_OPTIONS[] = {
    {"format", OPTION_TEXT, .offset = offsetof(Names, format)},
    {"tensor", OPTION_TEXT, .offset = offsetof(Names, tensor)},
    {0},
};

/* The second argument is the name of a format, or a JSON object of options. */
static bool read_options(Import *import, sqlite3 *db, sqlite3_value *value, Error *error) {
    if (!value || value_is_null(value)) return true;
    size_t length;
    const char *text = value_text(value, &length, error);
    if (!text) return false;
    if (*skip_blanks(text, text + length) != '{')
        return file_format_parse(text, &import->format, error);
    Names names = {0};
    bool done = options_parse(db, text, length, IMPORT_OPTIONS, &names, error) &&
                (!names.format || file_format_parse(names.format, &import->format, error));
    sqlite3_free(names.format);
    import->tensor = names.tensor;
    return done;
}

static bool prepare_reading(Reading *reading, sqlite3 *db, sqlite3_value *options, Error *error) {
    reading->progress = host_progress(db, "import", PROGRESS_OFF);
    reading->import.progress = &reading->progress;
    return read_options(&reading->import, db, options, error);
}

/* Unless the copy is on huge pages, it costs more than the parsing. */
static bool copy_input(Reading *reading, const char *bytes, size_t size, Error *error) {
    reading->copy = allocate_aligned(size, 1, error);
    for (size_t at = 0; reading->copy && at < size && progress_poll(&reading->progress, error);
         at += COPY_STEP)
        memcpy(reading->copy + at, bytes + at, MIN(size - at, COPY_STEP));
    if (!failed(error)) reading->import.input = input_of_bytes(reading->copy, size);
    return !failed(error);
}

static bool advise_if_path(const Reading *reading, Error *error) {
    return reading->is_text && !memchr(reading->copy, '\n', (size_t)reading->import.input.size) &&
           advise(error, "; this takes a file's contents, as from readfile(path)");
}

/* vec_import(bytes [, format or options]) */
static bool open_bytes(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error) {
    Reading *reading = state;
    size_t size;
    reading->is_text = !value_is_blob(arguments[0]);
    const void *bytes = value_bytes(arguments[0], &size, error);
    return bytes && prepare_reading(reading, db, arguments[1], error) &&
           copy_input(reading, bytes, size, error) &&
           (import_open(&reading->import, error) || advise_if_path(reading, error));
}

/* vec_import_file(path [, format or options]) */
static bool open_path(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error) {
    Reading *reading = state;
    size_t length;
    const char *path = value_text(arguments[0], &length, error);
    if (!path) return false;
    if (strlen(path) != length) return fail(error, ERROR_INPUT, "the path holds a NUL byte");
    return prepare_reading(reading, db, arguments[1], error) &&
           input_open(&reading->import.input, path, error) && import_open(&reading->import, error);
}

static bool next_row(void *state, Error *error) {
    return import_next(&((Reading *)state)->import, error) ||
           (failed(error) && advise_if_path(state, error));
}

static void return_argument(const Reading *reading, sqlite3_context *context) {
    int size = (int)reading->import.input.size;
    if (reading->is_text)
        sqlite3_result_text(context, reading->copy, size, SQLITE_TRANSIENT);
    else
        sqlite3_result_blob(context, reading->copy, size, SQLITE_TRANSIENT);
}

static void read_column(void *state, sqlite3_context *context, int column) {
    const Import *import = &((Reading *)state)->import;
    const Buffer *key = &import->words.key;
    if (column == 2)
        return_argument(state, context);
    else if (column == 1)
        result_vector(context, import->floats.items, (int)import->floats.count);
    else if (file_format_has_keys(import->format))
        sqlite3_result_text(context, (char *)key->bytes, (int)key->size, SQLITE_TRANSIENT);
    else
        sqlite3_result_int64(context, (int64_t)import->rows - 1);
}

static void stop_reading(void *state) {
    Reading *reading = state;
    import_close(&reading->import);
    sqlite3_free(reading->import.tensor);
    free_aligned(reading->copy);
}

#define IMPORT_SOURCE(function)                                                                    \
    .name = #function,                                                                             \
    .schema = "CREATE TABLE x(key, embedding BLOB, " #function " HIDDEN, vec_format HIDDEN)",      \
    .columns = 2, .least = 1, .most = 2, .state_size = sizeof(Reading), .next = next_row,          \
    .column = read_column, .close = stop_reading

const RowSource VEC_IMPORT = {IMPORT_SOURCE(vec_import), .open = open_bytes, .copies_first = true};
const RowSource VEC_IMPORT_FILE = {IMPORT_SOURCE(vec_import_file), .open = open_path,
                                   .direct_only = true};

typedef struct {
    Export export;
    Vector vector;
} Writing;

static bool settle_format(Export *export, sqlite3_value *name, Error *error) {
    FileFormat format;
    if (!read_format(name, &format, error)) return false;
    if (export->format != FORMAT_UNNAMED && export->format != format)
        return fail(error, ERROR_INPUT, "the format must be the same in every row");
    export->format = format;
    return true;
}

static bool check_size(const Call *call, const Export *export) {
    size_t limit = host_size_limit(call_db(call));
    return export->bytes.size <= limit ||
           fail(call->error, ERROR_INPUT,
                "the file would pass SQLite's limit of %zu bytes; export the rows in parts", limit);
}

/* vec_export(key, vector, format) */
static bool export_step(const Call *call) {
    Export *export = &((Writing *)call->state)->export;
    Vector *vector = &((Writing *)call->state)->vector;
    if (!settle_format(export, call->arguments[2], call->error)) return false;
    if (value_is_null(call->arguments[1]))
        return file_format_has_keys(export->format) ||
               fail(call->error, ERROR_INPUT,
                    "a NULL vector would shift the rows of a file with no keys; filter it out");
    size_t length;
    const char *key = value_bytes(call->arguments[0], &length, call->error);
    return key && vector_read(vector, call->arguments[1], call->error) &&
           (!export->rows || check_same_dim(export->dim, vector->dim, call->error)) &&
           export_row(export, key, length, vector->values, vector->dim, call->error) &&
           check_size(call, export);
}

static bool export_result(const Call *call) {
    Export *export = &((Writing *)call->state)->export;
    if (!export->rows) return true;
    if (!export_finish(export, call->error) || !check_size(call, export)) return false;
    result_take_blob(call->context, &export->bytes);
    return true;
}

static void stop_writing(void *state) {
    Writing *writing = state;
    buffer_free(&writing->export.bytes);
    vector_free(&writing->vector);
}

const Function FILE_FUNCTIONS[] = {
    {"vec_export", 3, 3, PURE, .step = export_step, .result = export_result,
     .state_size = sizeof(Writing), .release = stop_writing},
    {0},
};
