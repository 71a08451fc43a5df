/* Turns candidates with lower bounds into rows in exact order, reading as few vectors as it can.
 * A row is given out once no candidate's bound could still beat it. */
#pragma once

#include "search/scan.h"
#include "table/query.h"

typedef struct {
    Table *table;
    const Query *query;
    Heap pending;     /* candidates, by lower bound */
    Heap ready;       /* scored rows, by distance */
    Hit after, until; /* only rows after the first, and up to the second, are kept */
    int64_t token;    /* of the state in which every candidate had a vector, or 0 */
} Ranker;

/* The place in the order of results that follows every row at this distance. */
static inline Hit end_of_distance(double distance) {
    return (Hit){distance, -__builtin_inf(), INT64_MAX};
}

/* Empties it for the rows from `after`, which follows each row given out, up to a distance. */
void ranker_reset(Ranker *ranker, double horizon);

/* Takes a scan's FoundCopies, and makes candidates of the first `want` copies of each vector. If
 * that leaves any out, `until` is brought forward to stop before them. */
bool ranker_add_copies(Ranker *ranker, const Scan *scan, Error *error);

/* False at the end, on failure, or after `patience` vectors were read without a result. */
bool ranker_next(Ranker *ranker, size_t patience, Hit *hit, Error *error);

/* How many candidates must still be read before the next result. */
size_t ranker_backlog(const Ranker *ranker);

/* Scores every row of the table, or of `only`, in one pass over the file. */
bool ranker_score_all(Ranker *ranker, const RowSet *only, bool many_wanted, Error *error);

void ranker_free(Ranker *ranker);
