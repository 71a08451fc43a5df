/* A set of rowids with a membership test that is fast enough to run on every row of a table. Start
 * from a zeroed one, and call rowset_seal before any test, even if the set is empty. */
#pragma once

#include "base/array.h"

typedef struct {
    Rowids rowids; /* add to these, then call rowset_seal */

    /* A bit for each rowid from the least. If they span too much for that, the bits wrap around,
     * and one that is set only says where a search of the sorted rowids is worthwhile. */
    uint64_t *bits, mask;
    int64_t least, greatest;

    bool is_range; /* it is every rowid from the least to the greatest, and has no list or bits */
} RowSet;

/* This is a linear search, so it suits only a few rowids. */
bool rowids_have(const Rowids *rowids, int64_t rowid);

/* For qsort, on rowids or on structs that start with one. */
int compare_rowids(const void *a, const void *b);

/* Counts the items whose first member, an int64_t, is less than `key`. They must be sorted. */
static inline size_t count_below(const void *items, size_t count, size_t size, int64_t key) {
    size_t below = 0;
    for (; count > 0; count /= 2) {
        const int64_t *middle = (const void *)((const char *)items + (below + count / 2) * size);
        if (*middle < key) below += count - count / 2;
    }
    return below;
}

/* Sorts them, and drops repeats. */
void rowids_sort(Rowids *rowids);

/* Sorts the rowids, drops repeats, and builds the bitmap that the tests below need. */
bool rowset_seal(RowSet *set, Error *error);

/* How many rows of a table are members, at most. */
static inline size_t rowset_most(const RowSet *set, size_t table_rows) {
    return set->is_range ? table_rows : set->rowids.count;
}

bool rowset_has(const RowSet *set, int64_t rowid);

/* Lists the positions of the members among up to 256 rowids, and returns their number. */
int rowset_select(const RowSet *set, const int64_t *rowids, int count, uint8_t *positions);

/* The same for the rowids that count up from `first`. */
int rowset_select_range(const RowSet *set, int64_t first, int count, uint8_t *positions);

void rowset_free(RowSet *set);
