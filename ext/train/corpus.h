/* The text as training reads it: numbers in the vocabulary, with ROW_END between rows. It lies in
 * passages, which can be read in any order. Only a row longer than a passage is ever cut. */
#pragma once

#include "train/tally.h"

enum { PASSAGE_IDS = 1 << 14 };

typedef struct {
    uint64_t offset;
    uint32_t length;
} Passage;

typedef struct {
    Spool spool;
    ARRAY(Passage) passages;
    uint64_t length; /* of all passages */
    uint64_t tokens;
    uint64_t starts; /* tokens that follow no other, so one for each text that is not empty */
} Corpus;

/* Fills a zeroed corpus. Words outside the vocabulary are left out, and their neighbours meet. */
bool corpus_encode(Corpus *corpus, const Tally *tally, const Dictionary *vocabulary, Error *error);

bool corpus_read(const Corpus *corpus, Passage passage, uint32_t *ids, Error *error);
void corpus_free(Corpus *corpus);
