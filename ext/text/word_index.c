#include "text/word_index.h"

#include "text/hash.h"
#include "text/phrases.h"
#include "text/spelling.h"

enum { PAGE_BYTES = 1024, HEAD_BYTES = sizeof(uint32_t) + 1 };

static uint64_t hash_key(KeyKind kind, Word key) {
    return random_mix(hash_bytes(key.text, key.length) + ((uint64_t)kind << 32) + key.length);
}

static uint32_t page_of(uint64_t hash, uint32_t pages) {
    return (uint32_t)((hash >> 32) * pages >> 32);
}

/* The entries are made three times: to size the whole, to size each page, and to write them. */
typedef struct {
    IndexPages *pages;
    size_t size;
} Builder;

static void add_entry(Builder *builder, KeyKind kind, Word key, Word value) {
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

static void add_count(Builder *builder, Word word, uint64_t count) {
    add_entry(builder, KEY_WORD, word, (Word){(const char *)&count, sizeof count});
}

static void add_word(Builder *builder, Word word, const EmbedSettings *settings) {
    for (size_t at = 1; settings->phrases && at < word.length; at++)
        if (word.text[at] == PHRASE_JOINT)
            add_entry(builder, KEY_PHRASE, (Word){word.text, at}, (Word){"", 0});
    SpellingKeys keys;
    for (int i = settings->subwords ? spelling_keys(word, &keys) : 0; i--;)
        add_entry(builder, KEY_SPELLING, keys.keys[i], word);
}

static void add_all(Builder *builder, const WordList *words, const WordList *stopwords,
                    const EmbedSettings *settings) {
    for (uint32_t id = 0; id < words_size(words); id++) {
        add_count(builder, words_at(words, id), words_entries(words)[id].count);
        add_word(builder, words_at(words, id), settings);
    }
    for (uint32_t id = 0; id < words_size(stopwords); id++)
        add_count(builder, words_at(stopwords, id), 0);
}

bool word_index_build(IndexPages *pages, const WordList *words, const WordList *stopwords,
                      const EmbedSettings *settings, Error *error) {
    Builder builder = {pages, 0};
    add_all(&builder, words, stopwords, settings);
    size_t size = builder.size;
    pages->count = (uint32_t)(size / PAGE_BYTES + 1);
    if (!(pages->ends = allocate(pages->count, sizeof *pages->ends, error))) return false;
    add_all(&builder, words, stopwords, settings);
    for (size_t page = 0, start = 0; page < pages->count; page++) {
        start += pages->ends[page];
        pages->ends[page] = start - pages->ends[page];
    }
    if (!(pages->bytes = allocate(size, 1, error))) return false;
    add_all(&builder, words, stopwords, settings);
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
