/* Loose chunks: rows in the order of their arrival. The last one is the tail, whose changes take
 * new rows until there are enough to seal it around their own mean. */
#pragma once

#include "table/batch.h"

enum { LOOSE_ROWS = 256 };

/* Whether the next row will open a tail or seal one, as Steps of atomic.h. Once both are proven it
 * does not look, and gives neither. */
unsigned loose_foresee_steps(Table *table, Error *error);

/* Adds a vector from space_embed to the tail, which table->tail then describes. */
bool loose_add(Table *table, int64_t rowid, const float *vector, Error *error);

/* Stores rows that are in no chunk as new loose ones. */
bool loose_store(Table *table, const Buffer *rowids, Progress *progress, Error *error);
