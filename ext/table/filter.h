/* A condition as a search applies it. One that passes few rows is best listed beforehand, and one
 * that passes many is best checked on the nearest rows only. Listing finds out which it is. */
#pragma once

#include "search/cache.h"
#include "search/heap.h"
#include "search/rowset.h"
#include "table/condition.h"

typedef struct {
    Condition condition;
    bool sampled;
    bool listed; /* `rows` has every row that passes */
    RowSet rows;
    double passed, checked; /* so far, for the pass rate */
} Filter;

static inline bool filter_is_lazy(const Filter *filter) {
    return filter->condition.sql && !filter->listed;
}

/* Lists the rows, unless it turns out that too many pass for that to be worthwhile. */
bool filter_try_listing(Table *table, Filter *filter, Snapshot *snapshot, Error *error);
bool filter_list(Table *table, Filter *filter, Error *error);

/* The share of rows that pass: a guess, which improves as candidates are checked. */
double filter_pass_rate(const Filter *filter);

/* Removes the Hits that fail. */
bool filter_check(Table *table, Filter *filter, Buffer *hits, Error *error);

void filter_free(Filter *filter);
