/* The clustered index: chunks whose rows are near each other, so that a search can skip most. */
#pragma once

#include "table/batch.h"

/* Whether a table is large enough to gain from lists. The fault tests link in a lower bar. */
bool lists_are_worthwhile(int dim, size_t rows);

/* The rows that a list should have, in a table of so many. */
size_t lists_target_size(size_t table_rows);

/* Clusters the rows, which are all the table's and are in no chunk, into lists. */
bool lists_build(Table *table, const Buffer *rowids, Progress *progress, Error *error);

/* Stores rows that are in no chunk as one new list, or as several if they are too many for one. */
bool lists_store(Table *table, const int64_t *rowids, size_t count, size_t target_size,
                 Buffer *moves, Error *error);

/* Puts each row in the list with the nearest centre. It takes Moves that give the list where each
 * row is now, or 0 if it is in no chunk. If `outliers` is given, rows far from every centre are
 * added to that instead. */
bool lists_settle(Table *table, const Buffer *rows, Buffer *outliers, Error *error);

/* Stores the router. It must follow any list that is stored or dropped. */
bool lists_publish(Table *table, Error *error);
