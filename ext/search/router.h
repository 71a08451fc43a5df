/* Which lists of a clustered index a query should visit, and in what order.
 *
 * Lists are ranked by how near a typical row of theirs is. Reaching one takes an effort: how much
 * farther it is than the best list, relative to the distance of the neighbours found so far, times
 * the fourth root of the rows before it. A query stops at a calibrated effort, so one whose
 * neighbours are close stops early. On real embeddings this scans a third fewer rows than a fixed
 * number of lists does for the same recall. */
#pragma once

#include "search/chunk.h"
#include "search/space.h"

/* The lists' centres, coded as the rows of a chunk that has no fine plane. Where the rowids would
 * be, it has each list's spread as a double. */
Chunk *router_encode(Matrix centres, const float *spreads, Error *error);

/* Whether four bits a dimension rank the lists about as well as their centres themselves do. They
 * do not when a few dimensions or lists span far more than the others. */
bool router_codes_suffice(const Chunk *stored);

/* About the median of those that are not zero. */
float median_spread(const float *values, size_t count);

typedef struct {
    Shared shared;
    size_t lists;
    const Chunk *codes;
    const float *centres; /* NULL if the codes suffice */
    const float *spreads;
    float median_spread;
} Router;

/* `centres` may be NULL. */
Router *router_new(const Chunk *stored, const float *centres, Error *error);

typedef struct {
    uint32_t *lists; /* all of them, best first; freeing this frees the route */
    size_t count;
    float *gaps; /* by list: how much farther it is than the best, in `gap_unit`s */
    double gap_unit;
    double dot_scale; /* 0 for a metric with distances */
} Route;

/* `aim` is working space. */
bool router_route(const Router *router, Aim *aim, const float *query, Route *route, Error *error);

/* The effort of the list at a place on the route, after so many rows, when the farthest neighbour
 * wanted is at `reach`. */
double route_effort(const Route *route, size_t at, size_t rows_before, double reach);
