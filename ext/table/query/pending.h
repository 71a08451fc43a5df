/* Codes for the rows that other programs have written, and that no stored chunk has yet.
 *
 * A search may not write, so it codes them in memory and leaves them in the cache as a snapshot of
 * their own. The next search adds only what was logged since. Old codes are never taken out, from
 * here or from the stored chunks: reranking reads the vector that a row has now, so an old code
 * costs a read, and cannot change an exact result. */
#pragma once

#include "codes/heap.h"
#include "table/store/index.h"

/* A snapshot with a code for each row of the backlog, to be released with cache_release. It is
 * `whole` if it has all the rows. NULL if they would not fit in the cache, or on failure. */
Snapshot *pending_acquire(Index *index, const State *state, const Backlog *backlog,
                          size_t stored_rows, Error *error);

/* Keeps each candidate once, and only if its row is within the threshold now. An approximate search
 * needs this, because old codes would otherwise take the places of the rows that it seeks. */
bool pending_verify(Index *index, const float *query, double threshold, Hits *candidates,
                    Error *error);
