/* The shadow table %_homes(id, chunk): the chunk that holds the code of each rowid. */
#pragma once

#include "table/store/shadows.h"

/* A row, and the chunk that holds its code, or 0 for none. */
typedef struct {
    int64_t rowid, chunk;
} Placement;

typedef ARRAY(Placement) Placements;

bool homes_define(Shadows *shadows, Defining how, Error *error);

/* False if the row has no code, or on failure. */
bool homes_find(Shadows *shadows, int64_t rowid, int64_t *chunk, Error *error);
bool homes_set(Shadows *shadows, int64_t rowid, int64_t chunk, Error *error);
bool homes_remove(Shadows *shadows, int64_t rowid, Error *error);

/* Sets many, in order of rowid for the sake of the page cache, and frees the array. */
bool homes_set_all(Shadows *shadows, Placements *placements, Error *error);
