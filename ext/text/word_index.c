#include "text/word_index.h"

#include "text/hash.h"

enum { PAGE_BYTES = 1024, HEAD_BYTES = sizeof(uint32_t) + 1 };

static uint64_t hash_key(KeyKind kind, Word key) {
    return random_mix(hash_bytes(key.text, key.length) + ((uint64_t)kind << 32) + key.length);
}

static uint32_t page_of(uint64_t hash, uint32_t pages) {
    return (uint32_t)((hash >> 32) * pages >> 32);
}

/* The entries are made three times: to size the whole, to size each page, and to write them. */
struct IndexBuilder {
    IndexPages *pages;
    size_t size;
};

void word_index_add(IndexBuilder *builder, KeyKind kind, Word key, Word value) {
    IndexPages *pages = builder->pages;
    size_t size = HEAD_BYTES + value.length;
    builder->size += size;
    if (!pages->ends) return;
    uint64_t hash = hash_key(kind, key);
    size_t *end = &pages->ends[page_of(hash, pages->count)];
    if (pages->bytes) {
        uint8_t *entry = pages->bytes + *end;
        memcpy(entry, &(uint32_t){(uint32_t)hash}, sizeof(uint32_t));
        entry[HEAD_BYTES - 1] = (uint8_t)value.length;
        memcpy(entry + HEAD_BYTES, value.text, value.length);
    }
    *end += size;
}

bool word_index_build(IndexPages *pages, EntryLister *list, const void *context, Error *error) {
    IndexBuilder builder = {pages, 0};
    list(context, &builder);
    size_t size = builder.size;
    pages->count = (uint32_t)(size / PAGE_BYTES + 1);
    if (!(pages->ends = allocate(pages->count, sizeof *pages->ends, error))) return false;
    list(context, &builder);
    for (size_t page = 0, start = 0; page < pages->count; page++) {
        start += pages->ends[page];
        pages->ends[page] = start - pages->ends[page];
    }
    if (!(pages->bytes = allocate(size, 1, error))) return false;
    list(context, &builder);
    return true;
}

void index_pages_free(IndexPages *pages) {
    deallocate(pages->ends);
    deallocate(pages->bytes);
}

IndexCursor word_index_seek(const WordIndex *index, KeyKind kind, Word key, Error *error) {
    uint64_t hash = hash_key(kind, key);
    IndexCursor cursor = {.check = (uint32_t)hash};
    bool found = index->pages && !failed(error) &&
                 index->read(index->source, page_of(hash, index->pages), &cursor.rest, error);
    return found ? cursor : (IndexCursor){span_of("", 0), 0};
}

bool word_index_next(IndexCursor *cursor, Word *value) {
    while (span_length(cursor->rest) >= HEAD_BYTES) {
        const char *entry = cursor->rest.at;
        *value = (Word){entry + HEAD_BYTES, (uint8_t)entry[HEAD_BYTES - 1]};
        if (value->length > span_length(cursor->rest) - HEAD_BYTES) return false;
        cursor->rest.at = value->text + value->length;
        if (memcmp(entry, &cursor->check, sizeof cursor->check) == 0) return true;
    }
    return false;
}
