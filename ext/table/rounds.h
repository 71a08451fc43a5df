/* How a search finds its candidates.
 *
 * Each round scans the codes for a range of distances that holds a number of rows, and the next
 * starts where it ended, with a larger number. When the codes cannot help, because most of the
 * table is wanted or the data defeats the bounds, a last round reads every vector in turn. */
#pragma once

#include "table/search.h"

/* Reads without a result, before the bounds come under suspicion. */
enum { PATIENCE = 256 };

/* Each fills the search's ranker. */
bool round_first(Search *search, Error *error);
bool round_next(Search *search, Error *error);

/* Gives up the round for a last one, if reading its candidates would take longer than that. */
bool round_reconsider(Search *search, Error *error);
