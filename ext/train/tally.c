#include "train/tally.h"

#include "base/checksum.h"

enum {
    SEGMENT_WORDS = 240000, /* with what one flush may add, still under a power of two */
    SEGMENT_TEXT = 8 << 20,
    PENDING_IDS = 1 << 14,
    REPLAY_IDS = 1 << 12,
};

Tally tally_start(const TempFiles *files, Progress *progress) {
    return (Tally){.ids.files = files, .words.files = files, .progress = progress};
}

static bool close_segment(Tally *tally, Error *error) {
    const WordList *list = &tally->dictionary.words;
    Segment segment = {tally->segment_begin, tally->ids.size, tally->words.size, words_size(list),
                       list->text.size};
    bool ok =
        array_push(&tally->segments, segment, error) &&
        spool_write(&tally->words, words_entries(list), segment.words * sizeof(WordEntry), error) &&
        spool_write(&tally->words, list->text.bytes, list->text.size, error);
    tally->listed += words_size(list);
    tally->segment_begin = tally->ids.size;
    dictionary_free(&tally->dictionary);
    return ok;
}

static bool flush(Tally *tally, bool last, Error *error) {
    const WordList *list = &tally->dictionary.words;
    const uint32_t *ids = tally->pending.items;
    size_t count = tally->pending.count;
    WordEntry *entries = words_entries(list);
    for (size_t i = 0; i < count; i++)
        if (!is_mark(ids[i])) entries[ids[i]].count++;
    tally->pending.count = 0;
    bool full = words_size(list) >= SEGMENT_WORDS || list->text.size >= SEGMENT_TEXT;
    return spool_write(&tally->ids, ids, count * sizeof *ids, error) &&
           (!(last || full) || close_segment(tally, error)) &&
           progress_poll(tally->progress, error);
}

static inline bool push(Tally *tally, uint32_t id, Error *error) {
    return array_push(&tally->pending, id, error) &&
           (tally->pending.count < PENDING_IDS || flush(tally, false, error));
}

static bool take_token(void *context, const char *token, size_t length, Error *error) {
    Tally *tally = context;
    uint32_t id = dictionary_add(&tally->dictionary, (Word){token, length}, error);
    tally->tokens++;
    return id != NO_WORD && push(tally, id, error);
}

TokenSink tally_sink(Tally *tally) {
    return (TokenSink){take_token, tally};
}

static bool take_side_token(void *context, const char *token, size_t length, Error *error) {
    const Tally *tally = context;
    return tally->tokens == tally->side_end || take_token(context, token, length, error);
}

TokenSink tally_side_sink(Tally *tally) {
    tally->side_end = tally->tokens + LONG_SIDE;
    return (TokenSink){take_side_token, tally};
}

bool tally_add_mark(Tally *tally, uint32_t mark, Error *error) {
    tally->rows += mark == ROW_END;
    return push(tally, mark, error);
}

bool tally_end_row(Tally *tally, Error *error) {
    return tally_add_mark(tally, ROW_END, error);
}

bool tally_start_match(Tally *tally, Word match, Error *error) {
    uint64_t hash = checksum(match.text, match.length, 0);
    return tally_add_mark(tally, FIRST_MARK + (uint32_t)(hash >> 34), error);
}

bool tally_close(Tally *tally, Error *error) {
    return flush(tally, true, error);
}

static bool load_words(const Spool *spool, const Segment *segment, WordList *list, Error *error) {
    size_t entries_size = segment->words * sizeof(WordEntry);
    list->entries.count = list->text.size = 0;
    return array_extend(&list->entries, segment->words, error) &&
           buffer_extend(&list->text, segment->text_size, error) &&
           spool_read(spool, list->entries.items, entries_size, segment->words_begin, error) &&
           spool_read(spool, list->text.bytes, segment->text_size,
                      segment->words_begin + entries_size, error);
}

bool tally_visit(const Tally *tally, SegmentVisitor *visit, void *context, Error *error) {
    WordList list = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < tally->segments.count; i++) {
        const Segment *segment = &tally->segments.items[i];
        ok = load_words(&tally->words, segment, &list, error) &&
             visit(context, segment, &list, error) && progress_poll(tally->progress, error);
    }
    words_free(&list);
    return ok;
}

typedef struct {
    const Tally *tally;
    TokenSink sink;
    MarkVisitor *mark;
} Replay;

static bool replay_segment(void *context, const Segment *segment, const WordList *list,
                           Error *error) {
    const Replay *replay = context;
    uint32_t ids[REPLAY_IDS];
    for (uint64_t offset = segment->ids_begin; offset < segment->ids_end; offset += sizeof ids) {
        size_t size = (size_t)MIN(sizeof ids, segment->ids_end - offset);
        bool ok = spool_read(&replay->tally->ids, ids, size, offset, error);
        for (size_t i = 0; ok && i < size / sizeof *ids; i++)
            ok = is_mark(ids[i]) ? replay->mark(replay->sink.context, ids[i], error)
                                 : sink_take_word(replay->sink, words_at(list, ids[i]), error);
        if (!ok || !progress_poll(replay->tally->progress, error)) return false;
    }
    return true;
}

bool tally_replay(const Tally *tally, TokenSink sink, MarkVisitor *mark, Error *error) {
    return tally_visit(tally, replay_segment, &(Replay){tally, sink, mark}, error);
}

void tally_free(Tally *tally) {
    array_free(&tally->segments);
    array_free(&tally->pending);
    spool_free(&tally->ids);
    spool_free(&tally->words);
    dictionary_free(&tally->dictionary);
}
