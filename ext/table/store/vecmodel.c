#include "table/store/vecmodel.h"

#include "table/store/checked.h"

/* The tokenizer's name and arguments follow it, with no NUL. */
typedef struct {
    double total;
    uint32_t pages;
    uint16_t window;
    uint8_t task, flags;
} StoredHeader;

_Static_assert(sizeof(StoredHeader) == 16, "the format has no padding");

enum {
    HAS_SUBWORDS = 1,
    HAS_PHRASES = 2,
    CHECKSUM_BYTES = sizeof(uint64_t),
    KEPT_BYTES = 32 << 20
};

static const char INSERT[] = "INSERT INTO #vecmodel VALUES (?, ?)";

bool vecmodel_create(Shadows *shadows, Error *error) {
    return sql_run(
        shadows, "CREATE TABLE IF NOT EXISTS #vecmodel(id INTEGER PRIMARY KEY, data BLOB)", error);
}

static bool write_header(Shadows *shadows, const EmbedSettings *settings, const char *tokenizer,
                         uint32_t pages, Error *error) {
    StoredHeader stored = {
        settings->total, pages, (uint16_t)MAX(settings->window, 0), (uint8_t)settings->task,
        (settings->subwords ? HAS_SUBWORDS : 0) | (settings->phrases ? HAS_PHRASES : 0)};
    Buffer bytes = {0};
    bool ok = buffer_append(&bytes, &stored, sizeof stored, error) &&
              (!tokenizer || buffer_append(&bytes, tokenizer, strlen(tokenizer), error)) &&
              checked_write(shadows, INSERT, 0, bytes.bytes, bytes.size, error);
    buffer_free(&bytes);
    return ok;
}

bool vecmodel_write(Shadows *shadows, const EmbedSettings *settings, const char *tokenizer,
                    const IndexPages *pages, Error *error) {
    bool ok = sql_define(shadows, DEFINE_AFRESH, "#vecmodel", "data BLOB", error) &&
              write_header(shadows, settings, tokenizer, pages->count, error);
    for (uint32_t i = 0; ok && i < pages->count; i++) {
        Span page = index_page(pages, i);
        ok = checked_write(shadows, INSERT, (int64_t)i + 1, page.at, span_length(page), error);
    }
    return ok;
}

/* 'rebuild' cannot help here, as none of this follows from the rows. */
static bool fail_model(Error *error, int64_t id) {
    if (error->kind == ERROR_CORRUPT) error_clear(error);
    return fail(error, ERROR_CORRUPT,
                "the table is damaged: row %lld of its model is wrong; give it the model again",
                (long long)id);
}

/* Appends the first column of the current row. */
static bool read_blob(sqlite3_stmt *row, int64_t id, Buffer *blob, Error *error) {
    size_t size = (size_t)MAX(sqlite3_column_bytes(row, 0) - CHECKSUM_BYTES, 0);
    void *end = buffer_extend(blob, size, error);
    return (end && checked_read(row, 0, end, size, id, error)) || fail_model(error, id);
}

static bool parse_header(const Buffer *blob, ModelHeader *header, Error *error) {
    StoredHeader stored;
    if (blob->size < sizeof stored) return fail_model(error, 0);
    memcpy(&stored, blob->bytes, sizeof stored);
    if (stored.task > TASK_RECOMMEND || !stored.pages) return fail_model(error, 0);
    header->pages = stored.pages;
    header->settings = (EmbedSettings){(Task)stored.task, stored.flags & HAS_SUBWORDS,
                                       stored.flags & HAS_PHRASES, stored.window, stored.total};
    int length = (int)(blob->size - sizeof stored);
    return !length ||
           (header->tokenizer = sqlite3_mprintf("%.*s", length, blob->bytes + sizeof stored)) ||
           fail_memory(error);
}

/* If the header is lost, the first page takes its place and fails its checksum. */
bool vecmodel_read_header(Shadows *shadows, ModelHeader *header, Error *error) {
    *header = (ModelHeader){0};
    Buffer blob = {0};
    sqlite3_stmt *row = sql_query(shadows, error, "SELECT data FROM #vecmodel ORDER BY id LIMIT 1");
    if (host_step(row, error) && read_blob(row, 0, &blob, error))
        parse_header(&blob, header, error);
    sqlite3_reset(row);
    buffer_free(&blob);
    return !failed(error);
}

bool page_reader_open(PageReader *reader, const Shadows *shadows, Error *error) {
    const Owner *owner = shadows->owner;
    reader->select =
        host_prepare(owner->db, error, "SELECT data FROM \"%w\".\"%w_vecmodel\" WHERE id = ?",
                     owner->schema, owner->name);
    return reader->select != NULL;
}

static void forget_pages(PageReader *reader) {
    dictionary_free(&reader->numbers);
    buffer_free(&reader->pages);
}

static bool fetch_page(PageReader *reader, uint32_t number, Word key, Error *error) {
    int64_t id = (int64_t)number + 1;
    if (reader->pages.size > KEPT_BYTES) forget_pages(reader);
    bool ok = value_bind(reader->select, 1, INTEGER(id), error) &&
              (host_step(reader->select, error) || fail_model(error, id)) &&
              read_blob(reader->select, id, &reader->pages, error) &&
              dictionary_count(&reader->numbers, key, reader->pages.size, error);
    sqlite3_reset(reader->select);
    if (!ok) forget_pages(reader);
    return ok;
}

bool page_reader_read(void *pointer, uint32_t number, Span *page, Error *error) {
    PageReader *reader = pointer;
    Word key = {(const char *)&number, sizeof number};
    uint32_t place = dictionary_find(&reader->numbers, key);
    if (place == NO_WORD) {
        if (!fetch_page(reader, number, key, error)) return false;
        place = words_size(&reader->numbers.words) - 1;
    }
    const WordEntry *ends = words_entries(&reader->numbers.words);
    size_t begin = place ? (size_t)ends[place - 1].count : 0;
    *page = span_of(reader->pages.bytes + begin, (size_t)ends[place].count - begin);
    return true;
}

void page_reader_close(PageReader *reader) {
    sqlite3_finalize(reader->select);
    forget_pages(reader);
}

bool vecmodel_check(Shadows *shadows, Error *error) {
    ModelHeader header;
    PageReader reader = {0};
    bool ok = vecmodel_read_header(shadows, &header, error) &&
              (!header.pages || page_reader_open(&reader, shadows, error));
    for (uint32_t i = 0; ok && i < header.pages; i++)
        ok = page_reader_read(&reader, i, &(Span){0}, error);
    page_reader_close(&reader);
    sqlite3_free(header.tokenizer);
    return ok;
}
