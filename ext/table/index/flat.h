/* Flat chunks, which hold rows in the order of their arrival, and which every search scans. The
 * last is the tail. It logs new rows as changes, until there are enough to seal it around their
 * mean. */
#pragma once

#include "table/index/indexer.h"

enum { FLAT_ROWS = 256 };

/* Whether adding the next row will open a new tail, and whether it will seal the tail. */
typedef struct {
    bool opens, seals;
} TailForecast;

TailForecast flat_foresee(Indexer *indexer, Error *error);

/* Adds a vector in code space to the tail, which indexer->tail then describes. */
bool flat_add(Indexer *indexer, int64_t rowid, const float *vector, Error *error);

/* Stores rows that are in no chunk as new flat ones. */
bool flat_store(Index *index, const Rowids *rowids, Progress *progress, Error *error);
