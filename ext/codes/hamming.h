/* One pass over chunks of bits, which finds the nearest rows themselves.
 *
 * The distances are exact, so nothing is left to rerank. They are also small integers, and many
 * rows tie. The pass therefore keeps to the order of the results, by distance and then by rowid,
 * and never holds more rows than are wanted. */
#pragma once

#include "codes/chunk.h"
#include "codes/heap.h"
#include "codes/rowset.h"

typedef struct {
    Hit after, until; /* only rows after the first, and up to the second, are sought */
    size_t want;
    const RowSet *only; /* NULL for every row */
    uint8_t *query;
    Heap nearest; /* with distances negated and rowids complemented, so that the last is on top */
} HammingScan;

/* The fields before `query` must be set. The vector's elements are 0 or 1. */
bool hamming_begin(HammingScan *scan, const float *vector, int dim, Error *error);
void hamming_free(HammingScan *scan);

/* Once `want` rows are found, `until` follows the last of them. `next` may be NULL. */
void hamming_scan_chunk(HammingScan *scan, const Chunk *chunk, const Chunk *next, Error *error);
void hamming_merge(HammingScan *scan, const HammingScan *other, Error *error);

/* Adds the rows that were found, in no order. */
bool hamming_list(const HammingScan *scan, Hits *hits, Error *error);
