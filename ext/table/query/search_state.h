/* What a search knows so far. search.h gives out its rows, and rounds.h finds more of them. */
#pragma once

#include "ivf/probe.h"
#include "table/query/filter.h"
#include "table/query/reranker.h"

typedef struct {
    Rows *rows; /* needed only for a filter */
    Index *index;
    State state; /* when it began */
    Query query;
    Filter filter;
    Hits hits; /* given out so far; a join can read them again */

    FloatArray in_code_space; /* the query */
    Reranker reranker;
    size_t want;       /* how many more rows the present exact round was to find */
    size_t table_rows; /* that have codes */
    size_t depth;      /* the rank at which an approximate round ends, or 0 in an exact one */
    bool started, last_round;

    /* Calibration sets these, to try settings that no recall has chosen. */
    ProbeTrace *trace;
    int traced_pruning;
} Search;
