/* How a search finds its candidates.
 *
 * An exact round scans the codes for the next so many rows, and the round after it starts where it
 * ended, with a larger number. When the codes cannot help, because most of the table is wanted or
 * the bounds are too wide, a last round reads every vector in order. */
#pragma once

#include "table/query/search_state.h"
#include "table/query/snapshot.h"

/* After so many vectors have been read without a result, the bounds may be too wide to be of use.
 */
enum { PATIENCE = 256 };

/* Each fills the search's reranker. */
bool round_first(Search *search, Error *error);
bool round_next(Search *search, Error *error);

/* round_first in two halves, for a search with no filter, between which the caller runs the scan.
 * If the search then has a `depth`, the scan is to be approximate, with these settings. The second
 * is false if the search must start again by itself, or on failure. */
bool round_begin_first(Search *search, const View *view, Scan *scan, ProbeSettings *settings,
                       Error *error);
bool round_finish_first(Search *search, const View *view, Scan *scan, Error *error);

/* Abandons the round for one pass over all the vectors, if that is quicker than reranking the
 * remaining candidates one by one. */
bool round_reconsider(Search *search, Error *error);
