/* A stream of rows, nearest first, that does only as much work as is read of it. */
#pragma once

#include "table/query/search_state.h"

Search *search_new(Rows *rows, Index *index, Error *error);
void search_free(Search *search);

/* Takes over the query and the condition. Whatever was found for the same ones is kept. */
void search_begin(Search *search, const State *state, Query query, Condition condition);

/* Forgets the rows found so far. */
static inline void search_restart(Search *search) {
    search->started = false;
    search->hits.count = 0;
}

/* Makes the next search start afresh, even if it asks for the same. */
static inline void search_forget(Search *search) {
    search->state.stamp = 0;
}

/* Forgets the rows found so far, and releases the memory that they took. */
void search_shrink(Search *search);

/* The row at a rank; at most one past those read so far. False at the end, or on failure. */
bool search_hit(Search *search, size_t rank, Hit *hit, Error *error);
