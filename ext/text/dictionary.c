#include "text/dictionary.h"

#include "text/hash.h"

/* A short word is known by its hash and length, so finding it touches one cache line. */
typedef struct Bucket {
    uint64_t hash;
    uint32_t length; /* 0 in a free bucket */
    uint32_t id;
} Bucket;

void words_free(WordList *list) {
    array_free(&list->entries);
    buffer_free(&list->text);
}

/* The word's bucket, or the free one where it belongs. */
static inline Bucket *probe(const Dictionary *dictionary, Word word, uint64_t hash) {
    for (size_t at = hash;; at++) {
        Bucket *bucket = &dictionary->buckets[at & (dictionary->capacity - 1)];
        if (bucket->hash == hash && bucket->length == word.length &&
            (word.length <= sizeof hash ||
             memcmp(words_at(&dictionary->words, bucket->id).text, word.text, word.length) == 0))
            return bucket;
        if (!bucket->length) return bucket;
    }
}

uint32_t dictionary_find(const Dictionary *dictionary, Word word) {
    if (!dictionary->capacity) return NO_WORD;
    const Bucket *bucket = probe(dictionary, word, hash_bytes(word.text, word.length));
    return bucket->length ? bucket->id : NO_WORD;
}

static bool grow(Dictionary *dictionary, Error *error) {
    size_t capacity = MAX(2 * dictionary->capacity, 64);
    Bucket *buckets = allocate_aligned(capacity, sizeof *buckets, error);
    if (!buckets) return false;
    for (size_t i = 0; i < dictionary->capacity; i++) {
        const Bucket *bucket = &dictionary->buckets[i];
        if (!bucket->length) continue;
        size_t at = bucket->hash;
        while (buckets[at & (capacity - 1)].length) at++;
        buckets[at & (capacity - 1)] = *bucket;
    }
    free_aligned(dictionary->buckets);
    dictionary->buckets = buckets;
    dictionary->capacity = capacity;
    return true;
}

bool words_append(WordList *list, Word word, Error *error) {
    if (word.length > UINT32_MAX - list->text.size)
        return fail(error, ERROR_INPUT, "the vocabulary has over 4 GB of text: raise min_count");
    WordEntry entry = {.start = (uint32_t)list->text.size, .length = (uint32_t)word.length};
    return buffer_append(&list->text, word.text, word.length, error) &&
           array_push(&list->entries, entry, error);
}

uint32_t dictionary_add(Dictionary *dictionary, Word word, Error *error) {
    uint32_t size = words_size(&dictionary->words);
    if (size >= dictionary->capacity / 2 && !grow(dictionary, error)) return NO_WORD;
    uint64_t hash = hash_bytes(word.text, word.length);
    Bucket *bucket = probe(dictionary, word, hash);
    if (bucket->length) return bucket->id;
    if (!words_append(&dictionary->words, word, error)) return NO_WORD;
    *bucket = (Bucket){hash, (uint32_t)word.length, size};
    return size;
}

bool dictionary_count(Dictionary *dictionary, Word word, uint64_t count, Error *error) {
    uint32_t id = dictionary_add(dictionary, word, error);
    if (id != NO_WORD) words_entries(&dictionary->words)[id].count += count;
    return id != NO_WORD;
}

void dictionary_free(Dictionary *dictionary) {
    words_free(&dictionary->words);
    free_aligned(dictionary->buckets);
    *dictionary = (Dictionary){0};
}
