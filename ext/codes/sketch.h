/* A sketch holds a 32-bit summary, called a mark, of each value of a column. Comparing marks finds
 * the rows that may pass a comparison, in a hundredth of the time that a scan of the column takes.
 *
 * A number's mark is its float32, in a form that sorts as an integer. NULL comes before all
 * numbers. Text and blobs come after them, and are hashed, so their marks serve only for equality.
 */
#pragma once

#include "base/array.h"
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

/* Lists the rowids whose marks are in a range. False if they are more than `most`, or on failure.
 */
bool sketch_select(const Sketch *sketch, MarkRange range, size_t most, Rowids *rowids,
                   Error *error);
