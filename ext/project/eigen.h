/* The leading eigenvectors of a symmetric matrix. */
#pragma once

#include "project/grid.h"

/* Fills the rows of `vectors` with orthonormal eigenvectors, from that of the largest eigenvalue
 * down. It reads only the lower triangle of `matrix`, and overwrites it. */
bool find_eigenvectors(Grid matrix, Grid vectors, Progress *progress, Error *error);
