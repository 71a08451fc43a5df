/* Words with their counts, numbered in the order in which they were added. */
#pragma once

#include "base/array.h"
#include "text/token.h"

#define NO_WORD UINT32_MAX

typedef struct {
    const char *text;
    size_t length;
} Word;

static inline bool sink_take_word(TokenSink sink, Word word, Error *error) {
    return sink_take(sink, word.text, word.length, error);
}

typedef struct {
    uint64_t count;
    uint32_t start, length;
} WordEntry;

/* It holds no pointers, so its entries and its text can be stored as they are. */
typedef struct {
    ARRAY(WordEntry) entries;
    Buffer text;
} WordList;

static inline uint32_t words_size(const WordList *list) {
    return (uint32_t)list->entries.count;
}

static inline WordEntry *words_entries(const WordList *list) {
    return list->entries.items;
}

static inline Word words_at(const WordList *list, uint32_t id) {
    const WordEntry *entry = &words_entries(list)[id];
    return (Word){(const char *)list->text.bytes + entry->start, entry->length};
}

/* Adds a word with a count of 0. */
bool words_append(WordList *list, Word word, Error *error);
void words_free(WordList *list);

/* A WordList with a hash table. A zeroed one is empty and ready. No word is empty. */
typedef struct {
    WordList words;
    struct Bucket *buckets;
    size_t capacity;
} Dictionary;

/* The word's number, or NO_WORD. */
uint32_t dictionary_find(const Dictionary *dictionary, Word word);

/* The word's number, after adding it with a count of 0 if it is new; NO_WORD on failure. */
uint32_t dictionary_add(Dictionary *dictionary, Word word, Error *error);

/* Adds to the word's count, and adds the word if it is new. */
bool dictionary_count(Dictionary *dictionary, Word word, uint64_t count, Error *error);

void dictionary_free(Dictionary *dictionary);
