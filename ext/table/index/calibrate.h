/* Measures the IVF with the table's own rows as queries. */
#pragma once

#include "table/store/index.h"

/* Adds so many samples to the stored calibration. */
bool calibrate(Index *index, size_t samples, Progress *progress, Error *error);
