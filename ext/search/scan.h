/* One pass over the codes, which finds every row that could be among the nearest.
 *
 * Once `want` rows are known to be no farther than some distance, the horizon, every row whose
 * lower bound is beyond it is dropped. What remains holds all rows between the floor and the
 * horizon. */
#pragma once

#include "search/chunk.h"
#include "search/heap.h"
#include "search/rowset.h"
#include "search/space.h"

typedef struct {
    Metric metric;
    int dim;
    const float *query;    /* from space_embed */
    double floor, ceiling; /* the least and the greatest distance that are sought */
    size_t want;
    const RowSet *only; /* NULL for every row */
    bool approximate;   /* use bounds that are very likely, in place of certain ones */
} Goal;

/* The Copies of one chunk, and the bounds on their distance. */
typedef struct {
    const Copies *copies;
    uint64_t fingerprint;
    Bounds distance;
} FoundCopies;

typedef struct {
    _Alignas(CACHE_LINE) Goal goal;
    Aim aim;
    uint64_t aimed;        /* the hash of the centre that it was last aimed at, or 0 */
    double horizon, reach; /* the second is the first, as codes measure it */
    Heap uppers;   /* the `want` least upper bounds, negated so that the greatest is on top */
    Buffer found;  /* the rows that were within the horizon when they were met */
    Buffer copies; /* likewise, as FoundCopies */
    FoundCopies last_copies;
    size_t refined;               /* how many of them were left when they were last refined */
    size_t waiting_from, waiting; /* those that scan_rows added last */
    size_t futile;                /* recent refinements that ruled nothing out, */
    size_t skipped;               /* and those not made since */
    Error error;
} Scan;

bool scan_init(Scan *scan, Goal goal, Error *error);
void scan_free(Scan *scan);

/* A chunk that has its fine plane must last until scan_finish.
 * `next`, if not NULL, is the chunk that will follow, which can be fetched meanwhile. */
void scan_chunk(Scan *scan, const Chunk *chunk, const Chunk *next);

/* Takes rows that something else has picked out, as positions after `first`. */
void scan_rows(Scan *scan, const Chunk *chunk, size_t first, const uint8_t *rows, int count);

/* Scans many chunks, on threads if they are enough to repay them. */
void scan_chunks(Scan *scan, const Chunk *const *chunks, size_t count);

/* Fills `candidates` with Hits, unordered, whose distances are lower bounds. The scan's `copies`
 * are candidates too, and are left in order of fingerprint. */
bool scan_finish(Scan *scan, Buffer *candidates, Error *error);
