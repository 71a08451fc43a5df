/* The shadow table %_centres(id, centre): each chunk's centroid and then its spread, as a checked
 * blob of float32 (see checked.h). Id 0 holds the centroid of the router's own codes. */
#pragma once

#include "codes/chunk.h"
#include "table/store/shadows.h"

bool centres_define(Shadows *shadows, Defining how, Error *error);

/* Reads dim + 1 floats: the centroid and the spread. */
bool centres_read(Shadows *shadows, int64_t id, int dim, float *centroid, Error *error);
bool centres_write(Shadows *shadows, int64_t id, const Chunk *chunk, Error *error);
bool centres_remove(Shadows *shadows, int64_t id, Error *error);

/* The centroids of all the lists, in order of id. */
typedef struct {
    Rowids ids;
    FloatArray floats, spreads;
    Matrix matrix; /* of the floats */
} ListCentroids;

/* Fails if there are none. They must be freed even if this fails. */
bool centres_read_lists(Shadows *shadows, int dim, ListCentroids *lists, Error *error);
void list_centroids_free(ListCentroids *lists);
