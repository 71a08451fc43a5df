/* What embedding needs to know of a model's words, other than their vectors. It is a hash table
 * whose buckets are pages of about a kilobyte, so that it can be stored, and read a page at a time.
 *
 * A page is a run of entries: a u32, a byte that gives a length, and a value of that length. A key
 * is not stored. The high half of its hash chooses the page, and the low half is the u32. */
#pragma once

#include "base/text.h"
#include "text/dictionary.h"

typedef enum {
    KEY_WORD = 1,     /* a word of the model, or a stop word; the value is its count, as a u64 */
    KEY_PHRASE = 2,   /* a word that starts a phrase; there is no value */
    KEY_SPELLING = 3, /* one of a word's spelling_keys; the value is the word */
} KeyKind;

typedef struct {
    uint32_t count;
    size_t *ends; /* of each page, among the bytes */
    uint8_t *bytes;
} IndexPages;

typedef struct IndexBuilder IndexBuilder;

/* The key is not empty, and the value has at most 255 bytes. A key may have many values. */
void word_index_add(IndexBuilder *builder, KeyKind kind, Word key, Word value);

/* Fills zeroed pages. `list` is called several times, and must add the same entries each time. */
typedef void EntryLister(const void *context, IndexBuilder *builder);
bool word_index_build(IndexPages *pages, EntryLister *list, const void *context, Error *error);

static inline Span index_page(const IndexPages *pages, uint32_t number) {
    size_t begin = number ? pages->ends[number - 1] : 0;
    return span_of(pages->bytes + begin, pages->ends[number] - begin);
}

void index_pages_free(IndexPages *pages);

/* Stored pages. Without any, it finds nothing. */
typedef struct {
    uint32_t pages;
    bool (*read)(void *source, uint32_t number, Span *page, Error *error); /* until the next read */
    void *source;
} WordIndex;

typedef struct {
    Span rest;
    uint32_t check;
} IndexCursor;

/* The key is not empty. After a failure, the cursor finds nothing. */
IndexCursor word_index_seek(const WordIndex *index, KeyKind kind, Word key, Error *error);

/* Moves to the key's next value, if there is one. Any bytes will do as a page. */
bool word_index_next(IndexCursor *cursor, Word *value);
