/* Routing: which lists of the IVF a query should visit, and in what order.
 *
 * Lists are ranked by how near a typical row of theirs is. A list's gap is how much farther that is
 * than in the best list. Its effort is its gap, relative to the distance of the neighbours found so
 * far, times the fourth root of the rows before it. A query stops at a calibrated effort, so one
 * whose neighbours are close stops early. On real embeddings this scans a third fewer rows than a
 * fixed number of lists does for the same recall. */
#pragma once

#include "codes/chunk.h"
#include "codes/space.h"

/* The lists' centroids, quantised for ranking. It is one block, to be released with
 * deallocate(). */
typedef struct {
    Shared shared;
    size_t lists;
    Chunk *codes;     /* a row for each list's centroid; it has no fine plane, and no rowids */
    float *centroids; /* the same at full precision, or NULL if the codes suffice */
    float *spreads;   /* each list's root mean square distance from its centroid */
    float median_spread;
} Router;

/* A zeroed router, for the caller to fill. */
Router *router_new(int dim, size_t lists, bool with_centroids, Error *error);

Router *router_encode(Matrix centroids, const float *spreads, Error *error);

/* Whether four bits a dimension rank the lists about as well as their centroids themselves do. They
 * do not when a few dimensions or lists span far more than the others. */
bool router_codes_suffice(const Router *router);

/* A copy that ranks the lists by these centroids. */
Router *router_with_centroids(const Router *router, const float *centroids, Error *error);

/* About the median of the spreads that are not zero. */
float median_spread(const float *spreads, size_t count);

typedef struct {
    uint32_t *lists; /* all of them, best first; freeing this frees the route */
    size_t count;
    float *gaps; /* by list: how much farther it is than the best, in `gap_unit`s */
    double gap_unit;
    double dot_scale; /* 0 for a metric with distances */
} Route;

/* `quantised` is working space. */
bool router_route(const Router *router, QuantisedQuery *quantised, const float *query, Route *route,
                  Error *error);

/* The effort of the list at a place on the route, after so many rows. The threshold is a code
 * distance. */
double route_effort(const Route *route, size_t at, size_t rows_before, double threshold);
