/* A stream of rows, nearest first, that does only as much work as is read of it. */
#pragma once

#include "search/probe.h"
#include "table/filter.h"
#include "table/ranker.h"
#include "table/state.h"

typedef struct Search {
    Table *table;
    State state; /* when it began */
    Query query;
    Filter filter;
    Buffer hits; /* given out so far; a join can read them again */

    Buffer embedded; /* the query, as codes see it */
    Ranker ranker;
    size_t want, table_rows;
    bool started, last_round;
    size_t depth; /* the rank at which an approximate round ends, or 0 in an exact one */

    /* Calibration sets these, to try settings that no recall has chosen. */
    ProbeTrace *trace;
    int traced_pruning;
} Search;

static inline size_t search_hit_count(const Search *search) {
    return BUFFER_COUNT(Hit, &search->hits);
}

Search *search_new(Table *table, Error *error);
void search_free(Search *search);

/* Takes over the query and the condition. Whatever was found for the same ones is kept. */
void search_begin(Search *search, const State *state, Query query, Condition condition);

/* Forgets the rows found so far. */
static inline void search_restart(Search *search) {
    search->started = false;
    search->hits.size = 0;
}

/* The row at a rank; at most one past those read so far. False at the end, or on failure. */
bool search_hit(Search *search, size_t rank, Hit *hit, Error *error);
