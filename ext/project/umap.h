/* UMAP (McInnes, Healy and Melville, 2018). */
#pragma once

#include "project/settings.h"

/* Lays out four or more distinct rows. The points hold a start, spread about 1 from the origin. */
bool umap(Matrix rows, Projection options, Point *points, Error *error);
