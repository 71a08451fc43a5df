#include "train/dictionary.h"

#include "train/hash.h"

/* A short word is known by its hash and length, so finding it touches one cache line. */
typedef struct Slot {
    uint64_t hash;
    uint32_t length; /* 0 in a free slot */
    uint32_t id;
} Slot;

void words_free(WordList *list) {
    buffer_free(&list->entries);
    buffer_free(&list->text);
}

/* The word's slot, or the free one where it belongs. */
static inline Slot *probe(const Dictionary *dictionary, Word word, uint64_t hash) {
    for (size_t at = hash;; at++) {
        Slot *slot = &dictionary->slots[at & (dictionary->capacity - 1)];
        if (slot->hash == hash && slot->length == word.length &&
            (word.length <= sizeof hash ||
             memcmp(words_at(&dictionary->words, slot->id).text, word.text, word.length) == 0))
            return slot;
        if (!slot->length) return slot;
    }
}

uint32_t dictionary_find(const Dictionary *dictionary, Word word) {
    if (!dictionary->capacity) return NO_WORD;
    const Slot *slot = probe(dictionary, word, hash_bytes(word.text, word.length));
    return slot->length ? slot->id : NO_WORD;
}

static bool grow(Dictionary *dictionary, Error *error) {
    size_t capacity = MAX(2 * dictionary->capacity, 64);
    Slot *slots = allocate_aligned(capacity, sizeof *slots, error);
    if (!slots) return false;
    for (size_t i = 0; i < dictionary->capacity; i++) {
        const Slot *slot = &dictionary->slots[i];
        if (!slot->length) continue;
        size_t at = slot->hash;
        while (slots[at & (capacity - 1)].length) at++;
        slots[at & (capacity - 1)] = *slot;
    }
    free_aligned(dictionary->slots);
    dictionary->slots = slots;
    dictionary->capacity = capacity;
    return true;
}

bool words_append(WordList *list, Word word, Error *error) {
    if (word.length > UINT32_MAX - list->text.size)
        return fail(error, ERROR_INPUT, "the vocabulary has over 4 GB of text: raise min_count");
    WordEntry entry = {.start = (uint32_t)list->text.size, .length = (uint32_t)word.length};
    return buffer_append(&list->text, word.text, word.length, error) &&
           buffer_append(&list->entries, &entry, sizeof entry, error);
}

uint32_t dictionary_add(Dictionary *dictionary, Word word, Error *error) {
    uint32_t size = words_size(&dictionary->words);
    if (size >= dictionary->capacity / 2 && !grow(dictionary, error)) return NO_WORD;
    uint64_t hash = hash_bytes(word.text, word.length);
    Slot *slot = probe(dictionary, word, hash);
    if (slot->length) return slot->id;
    if (!words_append(&dictionary->words, word, error)) return NO_WORD;
    *slot = (Slot){hash, (uint32_t)word.length, size};
    return size;
}

bool dictionary_count(Dictionary *dictionary, Word word, uint64_t count, Error *error) {
    uint32_t id = dictionary_add(dictionary, word, error);
    if (id != NO_WORD) words_entries(&dictionary->words)[id].count += count;
    return id != NO_WORD;
}

void dictionary_free(Dictionary *dictionary) {
    words_free(&dictionary->words);
    free_aligned(dictionary->slots);
    *dictionary = (Dictionary){0};
}
