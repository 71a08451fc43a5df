/* The fvecs files of FAISS and the TEXMEX corpus. They have no header: each row is its dimension,
 * as a little-endian int32, and then that many float32. */
#pragma once

#include "base/array.h"
#include "format/input.h"

/* Whether the input starts with a row, and then ends or gives the same dimension again. */
bool fvecs_detect(Input *input, Error *error);

/* Refuses an input whose first row is of small integers, as in ivecs, which has the same layout. */
bool fvecs_check_floats(Input *input, Error *error);

/* Replaces the contents of `floats` with the next row, which must be as long as any that it holds.
 * False at the end, or on an error. */
bool fvecs_next(Input *input, FloatArray *floats, Error *error);
