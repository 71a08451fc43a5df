/* Starting many searches at once, which shares one pass over the codes and the threads among them.
 */
#pragma once

#include "table/query/search.h"

/* Runs the first round of each search. They must differ only in their vectors and in the rows that
 * they exclude, and have no filter. One that this cannot help is left to start by itself. */
bool search_start_many(Search *const *searches, size_t count, int threads, Progress *progress,
                       Error *error);
