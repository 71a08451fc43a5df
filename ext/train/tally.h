/* The text as it was read: every token as a number, and the count of every word.
 *
 * Rare words never stop coming, so one dictionary would grow with the text. Instead the text is cut
 * into segments, each numbered by a dictionary of bounded size that is then put aside. */
#pragma once

#include "base/progress.h"
#include "text/dictionary.h"
#include "text/token.h"
#include "train/spool.h"

/* Among the numbers of words stand marks. ROW_END follows each row. In a row that is a pair, any
 * other mark parts the text from its match, and is the same for the same match. */
#define FIRST_MARK 0x80000000U
#define ROW_END UINT32_MAX

static inline bool is_mark(uint32_t id) {
    return id >= FIRST_MARK;
}

typedef struct {
    uint64_t ids_begin, ids_end; /* byte offsets */
    uint64_t words_begin;
    size_t words, text_size;
} Segment;

typedef struct {
    uint64_t tokens, rows;
    uint64_t listed; /* words in all the segments' lists */
    ARRAY(Segment) segments;
    Spool ids, words;
    Progress *progress;

    Dictionary dictionary; /* of the open segment */
    uint64_t segment_begin;
    uint64_t side_end;       /* the count of tokens at which a side of a pair is full */
    ARRAY(uint32_t) pending; /* ids that are not yet counted and spooled */
} Tally;

Tally tally_start(const TempFiles *files, Progress *progress);
TokenSink tally_sink(Tally *tally);
bool tally_end_row(Tally *tally, Error *error);

/* For each side of a pair. It keeps the first LONG_SIDE tokens, so a pair always fits a passage. */
enum { LONG_SIDE = 2048 };
TokenSink tally_side_sink(Tally *tally);

/* Ends the text of a pair. The tokens of `match` come next. */
bool tally_start_match(Tally *tally, Word match, Error *error);

/* Ends the writing, after which the segments can be read. */
bool tally_close(Tally *tally, Error *error);

typedef bool SegmentVisitor(void *context, const Segment *segment, const WordList *words,
                            Error *error);
bool tally_visit(const Tally *tally, SegmentVisitor *visit, void *context, Error *error);

/* Gives the tokens to a sink again, and each mark to `mark`, with the sink's context. */
typedef bool MarkVisitor(void *context, uint32_t mark, Error *error);
bool tally_replay(const Tally *tally, TokenSink sink, MarkVisitor *mark, Error *error);
bool tally_add_mark(Tally *tally, uint32_t mark, Error *error);

void tally_free(Tally *tally);
