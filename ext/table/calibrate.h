/* Measures the clustered index with the table's own rows as queries. */
#pragma once

#include "table/table.h"

/* Adds so many samples to the stored calibration. */
bool calibrate(Table *table, size_t samples, Progress *progress, Error *error);
