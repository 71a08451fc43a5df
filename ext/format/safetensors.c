/* A safetensors file holds, in order:
 *
 *   8 bytes   the header's length, little-endian
 *   a header  a JSON object. It may have "__metadata__", and has a member for each tensor:
 *             "name": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}
 *   data      each tensor's elements, little-endian and row after row, between those offsets */
#include "format/safetensors.h"

#include "format/json_reader.h"

#include <inttypes.h>

#define FORMAT "safetensors"

enum {
    LENGTH_SIZE = sizeof(uint64_t),
    MAX_HEADER = 100000000, /* the library's own limit */
};

static const char *const TYPES[] = {[ITEM_FLOAT16] = "F16",
                                    [ITEM_BFLOAT16] = "BF16",
                                    [ITEM_FLOAT32] = "F32",
                                    [ITEM_FLOAT64] = "F64"};

/* How many numbers an array has, and the last two of them. */
typedef struct {
    size_t count;
    uint64_t before_last, last;
} Sizes;

typedef struct {
    Span name, type;
    Sizes shape, offsets;
} Tensor;

/* The tensors that could be meant. */
typedef struct {
    size_t count;
    Tensor last;
    char names[300];
} Candidates;

bool safetensors_detect(Input *input, Error *error) {
    if (!input_want(input, LENGTH_SIZE + 2, error)) return false;
    char next = input->at[LENGTH_SIZE + 1];
    return memcmp(input->at + 4, "\0\0\0\0{", 5) == 0 &&
           (next == '"' || next == '}' || is_blank(next));
}

static Sizes read_sizes(JsonReader *json) {
    Sizes sizes = {0};
    for (bool more = json_enter(json, '['); more; more = json_more(json, ']'))
        sizes = (Sizes){sizes.count + 1, sizes.last, json_count(json)};
    return sizes;
}

static Tensor read_tensor(JsonReader *json, Span name) {
    Tensor tensor = {.name = name, .type = span_of("", 0)};
    for (bool more = json_enter(json, '{'); more; more = json_more(json, '}')) {
        Span member = json_name(json);
        if (json_spells(member, "dtype"))
            tensor.type = json_string(json);
        else if (json_spells(member, "shape"))
            tensor.shape = read_sizes(json);
        else if (json_spells(member, "data_offsets"))
            tensor.offsets = read_sizes(json);
        else
            json_skip(json);
    }
    json->broken |= tensor.offsets.count != 2;
    return tensor;
}

static bool find_type(Span name, ItemType *type) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        *type = (ItemType)i;
        if (json_spells(name, TYPES[i])) return true;
    }
    return false;
}

static void add_candidate(Candidates *candidates, Tensor tensor) {
    char *names = candidates->names;
    size_t used = strlen(names), room = sizeof candidates->names - used;
    int shown = utf8_quotable(tensor.name.at, span_length(tensor.name));
    if (room > (size_t)shown + sizeof ", \"\", ...")
        snprintf(names + used, room, "%s\"%.*s\"", used ? ", " : "", shown, tensor.name.at);
    else if (names[used - 1] != '.')
        snprintf(names + used, room, ", ...");
    candidates->count++;
    candidates->last = tensor;
}

static bool choose_tensor(Span header, const char *name, Tensor *chosen, Error *error) {
    JsonReader json = {.rest = header};
    Candidates all = {0}, matrices = {0}, named = {0};
    for (bool more = json_enter(&json, '{'); more; more = json_more(&json, '}')) {
        Span member = json_name(&json);
        if (json_spells(member, "__metadata__")) {
            json_skip(&json);
            continue;
        }
        Tensor tensor = read_tensor(&json, member);
        add_candidate(&all, tensor);
        if (tensor.shape.count == 2 && find_type(tensor.type, &(ItemType){0}))
            add_candidate(&matrices, tensor);
        if (name && json_spells(member, name)) add_candidate(&named, tensor);
    }
    if (json.broken || skip_blanks(json.rest.at, header.end) < header.end)
        return fail(error, ERROR_INPUT, "the safetensors header is malformed at offset %td",
                    LENGTH_SIZE + (json.rest.at - header.at));
    if (!all.count) return fail(error, ERROR_INPUT, "the safetensors file has no tensors");
    const Candidates *likely = matrices.count ? &matrices : &all, *meant = name ? &named : likely;
    *chosen = meant->last;
    if (meant->count == 1) return true;
    if (name)
        return fail(error, ERROR_INPUT, "the file has %s tensor \"%.*s\"; choose among %s",
                    named.count ? "more than one" : "no", utf8_quotable(name, strlen(name)), name,
                    likely->names);
    return fail(error, ERROR_INPUT,
                "the file has %zu tensors; give the options {\"tensor\": NAME} with one of %s",
                all.count, likely->names);
}

static bool describe(MatrixReader *reader, Tensor tensor, Error *error) {
    if (!find_type(tensor.type, &reader->type))
        return fail(error, ERROR_INPUT, "the tensor must hold F32, F16, BF16 or F64, not \"%.*s\"",
                    utf8_quotable(tensor.type.at, span_length(tensor.type)), tensor.type.at);
    if (!matrix_file_shape(reader, tensor.shape.count, tensor.shape.before_last, tensor.shape.last,
                           error))
        return false;
    uint64_t begin = tensor.offsets.before_last, end = tensor.offsets.last;
    uint64_t row_size = reader->dim * item_size(reader->type);
    return (begin <= end && (end - begin) % row_size == 0 &&
            (end - begin) / row_size == reader->rows) ||
           fail(error, ERROR_INPUT, "the tensor's data_offsets do not fit its shape");
}

bool safetensors_open(MatrixReader *reader, Input *input, const char *name, Error *error) {
    *reader = (MatrixReader){.format = FORMAT};
    if (!safetensors_detect(input, error))
        return fail(error, ERROR_INPUT, "this is no safetensors file");
    uint64_t length;
    memcpy(&length, input->at, sizeof length);
    input->at += sizeof length;
    if (length > MAX_HEADER)
        return fail(error, ERROR_INPUT, "the safetensors header is longer than %d bytes",
                    MAX_HEADER);
    Tensor tensor;
    return input_need(input, (size_t)length, FORMAT, error) &&
           choose_tensor(span_of(input->at, (size_t)length), name, &tensor, error) &&
           describe(reader, tensor, error) &&
           input_skip(input, length + tensor.offsets.before_last, FORMAT, error) &&
           matrix_file_start(reader, input, error);
}
