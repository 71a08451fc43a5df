/* A condition as a search applies it. If few rows pass, it is best to list them beforehand and scan
 * only their codes. If many do, it is best to check only the nearest rows, lazily. The filter
 * starts to list them, and gives that up when it sees that they are many. */
#pragma once

#include "codes/cache.h"
#include "codes/heap.h"
#include "codes/rowset.h"
#include "table/query/condition.h"

typedef struct {
    Condition condition;
    bool sampled;
    bool listed; /* `listing` has every row that passes */
    RowSet listing;
    double passed, checked; /* so far, for the pass rate */
} Filter;

static inline bool filter_is_lazy(const Filter *filter) {
    return filter->condition.sql && !filter->listed;
}

/* Lists the rows, unless it turns out that too many pass for that to be worthwhile. */
bool filter_try_listing(Rows *rows, Filter *filter, Snapshot *snapshot, Error *error);
bool filter_list(Rows *rows, Filter *filter, Error *error);

/* The share of rows that pass: a guess, which improves as candidates are checked. */
double filter_pass_rate(const Filter *filter);

/* The same, but exact if the rows have been counted. */
double filter_share(const Filter *filter, size_t table_rows);

/* Removes the Hits that fail. */
bool filter_check(Rows *rows, Filter *filter, Hits *hits, Error *error);

void filter_free(Filter *filter);
