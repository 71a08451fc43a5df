/* The lists of the IVF: chunks whose rows are near each other, so that a search can skip most. */
#pragma once

#include "table/index/indexer.h"

/* A list that is so many times the target size is split, whatever its changes. */
enum { OVERGROWN = 8 };

/* Whether a table is large enough to gain from lists. The fault tests link in a lower bar. */
bool lists_are_worthwhile(int dim, size_t rows);

/* The rows that a list should have, in a table of so many. */
size_t lists_target_size(size_t table_rows);

/* Clusters the rows, which are all the table's and are in no chunk, into lists. */
bool lists_build(Index *index, const Rowids *rowids, Progress *progress, Error *error);

/* Stores rows that are in no chunk as one new list, or as several if they are too many for one. */
bool lists_store(Index *index, const int64_t *rowids, size_t count, size_t target_size,
                 Placements *placements, Error *error);

/* Moves each row from where it is now to the list with the nearest centroid. If `outliers` is
 * given, a row that is far from every centroid is added to that instead. */
bool lists_assign(Indexer *indexer, const Placements *rows, Rowids *outliers, Error *error);
