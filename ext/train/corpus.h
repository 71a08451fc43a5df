/* The text as training reads it: numbers in the vocabulary, with ROW_END between rows. It lies in
 * chunks, which can be read in any order. Only a row that is longer than a chunk is ever cut. */
#pragma once

#include "train/tally.h"

enum { CHUNK_IDS = 1 << 14 };

typedef struct {
    uint64_t offset;
    uint32_t length;
} Chunk;

typedef struct {
    Spool spool;
    Buffer chunks;
    uint64_t length; /* of all chunks */
} Corpus;

/* Fills a zeroed corpus. Words outside the vocabulary are left out, and their neighbours meet. */
bool corpus_encode(Corpus *corpus, const Tally *tally, const Dictionary *vocabulary, Error *error);

bool corpus_read(const Corpus *corpus, Chunk chunk, uint32_t *ids, Error *error);
void corpus_free(Corpus *corpus);
