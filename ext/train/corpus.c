#include "train/corpus.h"

#include <string.h>

#define LEFT_OUT (ROW_END - 1)

typedef struct {
    Corpus *corpus;
    const Tally *tally;
    const Dictionary *vocabulary;
    size_t length;
    uint32_t ids[PASSAGE_IDS];
} Encoder;

static void survey(Corpus *corpus, const uint32_t *ids, size_t length) {
    for (size_t i = 0; i < length; i++) {
        corpus->starts += !is_mark(ids[i]) && (i == 0 || is_mark(ids[i - 1]));
        corpus->tokens += !is_mark(ids[i]);
    }
}

static bool write_passage(Encoder *encoder, size_t length, Error *error) {
    Corpus *corpus = encoder->corpus;
    uint32_t *ids = encoder->ids;
    Passage passage = {corpus->spool.size, (uint32_t)length};
    if (!array_push(&corpus->passages, passage, error) ||
        !spool_write(&corpus->spool, ids, length * sizeof *ids, error))
        return false;
    corpus->length += length;
    survey(corpus, ids, length);
    encoder->length -= length;
    memmove(ids, ids + length, encoder->length * sizeof *ids);
    return progress_poll(encoder->tally->progress, error);
}

static size_t whole_rows(const uint32_t *ids) {
    size_t length = PASSAGE_IDS;
    while (length && ids[length - 1] != ROW_END) length--;
    return length ? length : PASSAGE_IDS;
}

static bool renumber(Encoder *encoder, const Segment *segment, const uint32_t *numbers,
                     Error *error) {
    for (uint64_t offset = segment->ids_begin; offset < segment->ids_end;) {
        uint32_t *ids = encoder->ids + encoder->length;
        size_t room = (PASSAGE_IDS - encoder->length) * sizeof *ids, kept = 0;
        size_t size = (size_t)MIN(room, segment->ids_end - offset);
        if (!spool_read(&encoder->tally->ids, ids, size, offset, error)) return false;
        for (size_t i = 0; i < size / sizeof *ids; i++) {
            uint32_t number = is_mark(ids[i]) ? ids[i] : numbers[ids[i]];
            ids[kept] = number;
            kept += number != LEFT_OUT;
        }
        offset += size;
        encoder->length += kept;
        if (encoder->length == PASSAGE_IDS &&
            !write_passage(encoder, whole_rows(encoder->ids), error))
            return false;
    }
    return true;
}

static bool encode_segment(void *context, const Segment *segment, const WordList *list,
                           Error *error) {
    Encoder *encoder = context;
    uint32_t *numbers = allocate(words_size(list), sizeof *numbers, error);
    if (!numbers) return false;
    for (uint32_t id = 0; id < words_size(list); id++) {
        uint32_t number = dictionary_find(encoder->vocabulary, words_at(list, id));
        numbers[id] = number == NO_WORD ? LEFT_OUT : number;
    }
    bool ok = renumber(encoder, segment, numbers, error);
    deallocate(numbers);
    return ok;
}

bool corpus_encode(Corpus *corpus, const Tally *tally, const Dictionary *vocabulary, Error *error) {
    Encoder *encoder = allocate(1, sizeof *encoder, error);
    if (!encoder) return false;
    corpus->spool.files = tally->ids.files;
    encoder->corpus = corpus;
    encoder->tally = tally;
    encoder->vocabulary = vocabulary;
    bool ok = tally_visit(tally, encode_segment, encoder, error) &&
              write_passage(encoder, encoder->length, error);
    deallocate(encoder);
    return ok;
}

bool corpus_read(const Corpus *corpus, Passage passage, uint32_t *ids, Error *error) {
    return spool_read(&corpus->spool, ids, passage.length * sizeof *ids, passage.offset, error);
}

void corpus_free(Corpus *corpus) {
    spool_free(&corpus->spool);
    array_free(&corpus->passages);
}
