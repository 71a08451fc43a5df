/* Choosing the centre around which rows are coded. The nearer it is, the tighter the bounds. */
#pragma once

#include "base/memory.h"
#include "kernel/dense.h"

/* The mean of the rows; `centre` may not be one of them. */
bool centre_at_mean(Matrix vectors, float *centre, Error *error);

/* Makes the centre zero unless it brings most rows nearer, as one huge row would spoil the rest. */
void centre_drop_if_useless(Matrix vectors, float *centre);

/* Replaces the centre with another, if that is only a few percent farther from the rows. */
void centre_prefer(Matrix vectors, float *centre, const float *other);
