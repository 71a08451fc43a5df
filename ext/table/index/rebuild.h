/* Makes an index afresh from its vectors. */
#pragma once

#include "table/store/index.h"

/* Whether an index of so many rows should be an IVF. */
bool index_deserves_lists(const Index *index, const State *state, size_t rows, bool has_lists);

bool index_rebuild(Index *index, ProgressMode mode, Error *error);
