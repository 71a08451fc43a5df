/* The format, little-endian and without padding:
 *
 *   Header      see below
 *   entries     for each word, most frequent first: u64 count, u32 start and u32 length in the text
 *   losses      float32 for each epoch
 *   centre      `dim` float32
 *   inputs      `dim` float32 for each word
 *   outputs     the same again, if there are two tables
 *   options     a JSON object
 *   text        the words, one after another
 *
 * Format 1 has the same layout, and is always of the task `words`. In format 2 the options name the
 * task, which says what the vectors mean, so an older reader must not take it for one of its own.
 */
#include "train/model.h"

#include "base/checksum.h"

#include <string.h>

enum { VERSION = 2 };

#define MAGIC "vecsim model"
enum { MAGIC_SIZE = sizeof MAGIC - 1 };

typedef struct {
    char magic[MAGIC_SIZE];
    uint32_t version;
    uint64_t checksum; /* of all that follows it */
    uint64_t tokens;
    uint32_t words, dim, tables, epochs, options_size, text_size;
} Header;

_Static_assert(sizeof(Header) == 56 && sizeof(WordEntry) == 16, "the format has no padding");

static uint64_t table_size(const Header *header) {
    return (uint64_t)header->words * header->dim * sizeof(float);
}

static uint64_t total_size(const Header *header) {
    return sizeof *header + (uint64_t)header->words * sizeof(WordEntry) +
           ((uint64_t)header->epochs + header->dim) * sizeof(float) +
           header->tables * table_size(header) + header->options_size + header->text_size;
}

static uint64_t body_checksum(const uint8_t *bytes, size_t size) {
    return checksum(bytes + offsetof(Header, tokens), size - offsetof(Header, tokens), 0);
}

static Header describe(const ModelParts *parts) {
    Header header = {.version = VERSION,
                     .tokens = parts->tokens,
                     .words = words_size(parts->words),
                     .dim = (uint32_t)parts->weights->dim,
                     .tables = parts->with_outputs ? 2 : 1,
                     .epochs = parts->epochs,
                     .options_size = (uint32_t)parts->options.length,
                     .text_size = (uint32_t)parts->words->text.size};
    memcpy(header.magic, MAGIC, MAGIC_SIZE);
    return header;
}

bool model_check_size(const ModelParts *parts, size_t limit, Error *error) {
    Header header = describe(parts);
    return total_size(&header) <= limit ||
           fail(error, ERROR_INPUT,
                "a model of %u words would take %.0f bytes, and a blob may have %zu", header.words,
                (double)total_size(&header), limit);
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t size) {
    if (size) memcpy(at, bytes, size);
    return at + size;
}

static uint8_t *put_table(uint8_t *at, const ModelParts *parts, const float *rows) {
    const SgnsWeights *weights = parts->weights;
    for (size_t word = 0; word < words_size(parts->words); word++)
        at = put(at, rows + (parts->order ? parts->order[word] : word) * weights->stride,
                 (size_t)weights->dim * sizeof *rows);
    return at;
}

bool model_write(const ModelParts *parts, Buffer *model, Error *error) {
    Header header = describe(parts);
    const SgnsWeights *weights = parts->weights;
    uint8_t *at = buffer_extend(model, (size_t)total_size(&header), error);
    if (!at) return false;
    at = put(at, &header, sizeof header);
    at = put(at, words_entries(parts->words), header.words * sizeof(WordEntry));
    at = put(at, parts->losses, header.epochs * sizeof(float));
    at = put(at, parts->centre, header.dim * sizeof(float));
    at = put_table(at, parts, weights->inputs);
    if (parts->with_outputs) at = put_table(at, parts, weights->outputs);
    at = put(at, parts->options.text, header.options_size);
    put(at, parts->words->text.bytes, header.text_size);
    header.checksum = body_checksum(model->bytes, model->size);
    put(model->bytes, &header, sizeof header);
    return true;
}

static bool damaged(Error *error, const char *how) {
    return fail(error, ERROR_INPUT, "the model is damaged: %s", how);
}

static bool read_header(Header *header, const uint8_t *bytes, size_t size, Error *error) {
    if (size < MAGIC_SIZE || memcmp(bytes, MAGIC, MAGIC_SIZE) != 0)
        return fail(error, ERROR_INPUT, "not a model: expected the blob that vec_train returns");
    if (size < sizeof *header) return damaged(error, "it is cut short");
    memcpy(header, bytes, sizeof *header);
    if (header->version < 1 || header->version > VERSION)
        return fail(error, ERROR_INPUT,
                    "the model is damaged or from a newer vecsim: its format is %u, not 1 to %d",
                    header->version, VERSION);
    if (header->dim < 1 || header->dim > MAX_DIM || header->tables < 1 || header->tables > 2)
        return damaged(error, "its header is wrong");
    if (total_size(header) != size)
        return damaged(error, total_size(header) > size ? "it is cut short" : "it is too long");
    return header->checksum == body_checksum(bytes, size) ||
           damaged(error, "its checksum is wrong");
}

static WordEntry entry_at(const Model *model, uint32_t id) {
    WordEntry entry;
    memcpy(&entry, model->entries + (size_t)id * sizeof entry, sizeof entry);
    return entry;
}

bool model_read(Model *model, const void *bytes, size_t size, Error *error) {
    Header header;
    if (!read_header(&header, bytes, size, error)) return false;
    *model = (Model){header.tokens, header.words, header.epochs, .dim = (int)header.dim};
    model->entries = (const uint8_t *)bytes + sizeof header;
    model->losses = model->entries + (size_t)header.words * sizeof(WordEntry);
    model->centre = model->losses + (size_t)header.epochs * sizeof(float);
    model->inputs = model->centre + (size_t)header.dim * sizeof(float);
    if (header.tables == 2) model->outputs = model->inputs + table_size(&header);
    model->text = (const uint8_t *)bytes + size - header.text_size;
    model->options = (Word){(const char *)model->text - header.options_size, header.options_size};
    for (uint32_t id = 0; id < model->size; id++) {
        WordEntry entry = entry_at(model, id);
        if (!entry.count || !entry.length ||
            (uint64_t)entry.start + entry.length > header.text_size)
            return damaged(error, "its list of words is wrong");
    }
    return true;
}

Word model_word(const Model *model, uint32_t id) {
    WordEntry entry = entry_at(model, id);
    return (Word){(const char *)model->text + entry.start, entry.length};
}

uint64_t model_count(const Model *model, uint32_t id) {
    return entry_at(model, id).count;
}

static float float_at(const uint8_t *floats, size_t index) {
    float value;
    memcpy(&value, floats + index * sizeof value, sizeof value);
    return value;
}

float model_loss(const Model *model, uint32_t epoch) {
    return float_at(model->losses, epoch);
}

void model_vector(const Model *model, uint32_t id, float *vector) {
    const uint8_t *row = model_row(model, model->inputs, id), *centre = model->centre;
    for (size_t i = 0, dim = (size_t)model->dim; i < dim; i++)
        vector[i] = float_at(row, i) - float_at(centre, i);
}
