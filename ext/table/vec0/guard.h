/* The view %_rowids, which makes sqlite-vec fail cleanly on a vec0 table in our format.
 *
 * sqlite-vec 0.1.9 crashes in a look-up if it finds no such table, and would take an empty one for
 * a table without rows. The view has its columns, and raises an error when they are read. */
#pragma once

#include "table/store/shadows.h"

/* These take the name that the table has, or is about to have. */
bool guard_create(Shadows *shadows, const char *table, Error *error);
bool guard_drop(Shadows *shadows, const char *table, Error *error);
