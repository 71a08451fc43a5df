/* How a search finds its candidates.
 *
 * An exact round scans the codes for the next so many rows, and the round after it starts where it
 * ended, with a larger number. When the codes cannot help, because most of the table is wanted or
 * the bounds are too wide, a last round reads every vector in order. */
#pragma once

#include "table/query/search_state.h"

/* After so many vectors have been read without a result, the bounds may be too wide to be of use.
 */
enum { PATIENCE = 256 };

/* Each fills the search's reranker. */
bool round_first(Search *search, Error *error);
bool round_next(Search *search, Error *error);

/* Abandons the round for one pass over all the vectors, if that is quicker than reranking the
 * remaining candidates one by one. */
bool round_reconsider(Search *search, Error *error);
