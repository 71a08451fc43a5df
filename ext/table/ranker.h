/* Turns candidates with lower bounds into rows in exact order, reading as few vectors as it can.
 * A row is given out once no candidate's bound could still beat it. */
#pragma once

#include "search/heap.h"
#include "search/rowset.h"
#include "table/query.h"

typedef struct {
    Table *table;
    const Query *query;
    Heap pending;          /* candidates, by lower bound */
    Heap ready;            /* scored rows, by distance */
    double floor, horizon; /* only rows above the first, and up to the second, are kept */
    int64_t token;         /* of the state in which every candidate had a vector, or 0 */
} Ranker;

/* Empties it for another range of distances. */
void ranker_reset(Ranker *ranker, double floor, double horizon);

/* False at the end, on failure, or after `patience` vectors were read without a result. */
bool ranker_next(Ranker *ranker, size_t patience, Hit *hit, Error *error);

/* How many candidates must still be read before the next result. */
size_t ranker_backlog(const Ranker *ranker);

/* Scores every row of the table, or of `only`, in one pass over the file. */
bool ranker_score_all(Ranker *ranker, const RowSet *only, bool many_wanted, Error *error);

void ranker_free(Ranker *ranker);
