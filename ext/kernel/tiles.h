/* Pruning rows for many queries at once, as an integer matrix product.
 *
 * A tile is a few rows of a chunk, unpacked to a byte for each element. The byte has six bits of
 * the level, the most for which four products with a query's levels fit in 16 bits. Each query is
 * quantised only once, from an origin that all share, so the centroid's offset from that origin is
 * part of each row's term. */
#pragma once

#include "kernel/codes.h"

enum {
    TILE_QUERIES = 2,    /* are screened together */
    TILE_ROW_GROUP = 16, /* a tile must have room for a multiple of this many rows */
};

typedef struct {
    int dim, rows;
    bool dot;
    float centroid_norm; /* of the centroid less the origin */
    uint8_t *levels;     /* code_span(dim) bytes for each row, laid out as a query's are */

    /* A row's residual is offset + step * level, to within `errors`. */
    float offsets[MAX_RUN], steps[MAX_RUN], norms[MAX_RUN], errors[MAX_RUN];
    float terms[MAX_RUN]; /* its share of a squared distance that does not depend on the query */
} Tile;

typedef struct {
    const QuantisedQuery *quantised; /* from the origin */
    float base;                      /* the centroid's code distance, squared if it is Euclidean */
    float threshold;                 /* a code distance */

    /* Set by `screen`: the rows that may be within the threshold. */
    int count;
    uint8_t kept[MAX_RUN];
} TileQuery;

typedef struct {
    /* Fills a tile whose first five fields are set. `centroid` is the centroid less the origin, as
     * code_span(dim) floats in a query's layout. */
    void (*unpack)(Tile *tile, const Codes *codes, size_t first, const float *centroid);

    float (*base)(const Tile *tile, const float *query, const float *centroid); /* see TileQuery */

    void (*screen)(const Tile *tile, TileQuery queries[TILE_QUERIES]);
} TileKernels;
