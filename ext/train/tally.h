/* The text as it was read: every token as a number, and the count of every word.
 *
 * Rare words never stop coming, so one dictionary would grow with the text. Instead the text is cut
 * into segments, each numbered by a dictionary of bounded size that is then put aside. */
#pragma once

#include "base/progress.h"
#include "text/dictionary.h"
#include "text/token.h"
#include "train/spool.h"

/* Follows each row, among the numbers of words. */
#define ROW_END UINT32_MAX

typedef struct {
    uint64_t ids_begin, ids_end; /* byte offsets */
    uint64_t words_begin;
    size_t entries_size, text_size;
} Segment;

typedef struct {
    uint64_t tokens;
    uint64_t listed; /* words in all the segments' lists */
    Buffer segments;
    Spool ids, words;
    Progress *progress;

    Dictionary dictionary; /* of the open segment */
    uint64_t segment_begin;
    Buffer pending; /* ids that are not yet counted and spooled */
} Tally;

Tally tally_start(const TempFiles *files, Progress *progress);
TokenSink tally_sink(Tally *tally);
bool tally_end_row(Tally *tally, Error *error);

/* Ends the writing, after which the segments can be read. */
bool tally_close(Tally *tally, Error *error);

typedef bool SegmentVisitor(void *context, const Segment *segment, const WordList *words,
                            Error *error);
bool tally_visit(const Tally *tally, SegmentVisitor *visit, void *context, Error *error);

void tally_free(Tally *tally);
