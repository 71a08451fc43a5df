/* The orthogonal factor of the polar decomposition. */
#pragma once

#include "project/grid.h"

/* Replaces a square matrix with an orthogonal one that is as near to it as any. */
bool make_orthogonal(Grid matrix, Workers workers, Error *error);
