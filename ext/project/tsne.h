/* t-SNE (van der Maaten and Hinton, 2008). */
#pragma once

#include "project/settings.h"

/* Lays out four or more distinct rows. The points hold a start, spread about 1 from the origin. */
bool tsne(Matrix rows, Projection options, Point *points, Error *error);
