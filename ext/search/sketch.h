/* A column's values, cut to 32 bits each and held in memory. It narrows a comparison down to a few
 * more rows than pass it, in a hundredth of the time that SQLite needs to scan the column.
 *
 * Marks sort as SQLite's values do: NULL, then numbers, then text and blobs, which are hashed. */
#pragma once

#include "base/memory.h"
#include "base/shared.h"

typedef struct {
    Shared shared;
    size_t rows;
    uint32_t *marks;
    int64_t rowids[];
} Sketch;

enum { NULL_MARK = 0 };
uint32_t sketch_mark_number(double number);
uint32_t sketch_mark_bytes(const void *bytes, size_t size);

size_t sketch_memory(size_t rows);
Sketch *sketch_new(const int64_t *rowids, const uint32_t *marks, size_t rows, Error *error);

/* Both ends included. */
typedef struct {
    uint32_t least, greatest;
} MarkRange;

/* Fills a buffer with the rowids in a range. False if they are more than `most`, or on failure. */
bool sketch_select(const Sketch *sketch, MarkRange range, size_t most, Buffer *rowids,
                   Error *error);
