/* Reranking: turns candidates with lower bounds into rows in exact order. It reads their vectors in
 * order of bound, and gives a row out as soon as no remaining bound could beat it. */
#pragma once

#include "codes/scan.h"
#include "table/query/query.h"

typedef struct {
    Index *index;
    const Query *query;
    Heap pending;     /* candidates, by lower bound */
    Heap ready;       /* reranked rows, by exact distance */
    Hit after, until; /* only rows after the first, and up to the second, are kept */
    bool measured;    /* the candidates have their true distances, so no vector need be read */
    int64_t stamp;    /* of a snapshot in which every candidate has a vector, or 0 */
} Reranker;

/* The place in the order of results that follows every row at this distance. */
static inline Hit end_of_distance(double distance) {
    return (Hit){distance, -__builtin_inf(), INT64_MAX};
}

/* Empties the reranker for a new round, which keeps the rows that follow `after`, up to the
 * threshold. `after` is not reset: it advances as each row is given out. */
void reranker_reset(Reranker *reranker, double threshold);

/* Takes what a finished scan knows besides its candidates. Of rows that tie, as copies of one
 * vector do, only the first `want` become candidates; `until` is brought forward to stop before the
 * rest. */
bool reranker_take_scan(Reranker *reranker, const Scan *scan, Error *error);

/* False at the end, on failure, or after `patience` vectors were read without a result. */
bool reranker_next(Reranker *reranker, size_t patience, Hit *hit, Error *error);

/* How many candidates must still be read before the next result. */
size_t reranker_backlog(const Reranker *reranker);

/* Measures every row of the table, or of `only`, exactly, in one pass over the vectors. */
bool reranker_score_all(Reranker *reranker, const RowSet *only, bool many_wanted, Error *error);

void reranker_free(Reranker *reranker);
