/* For ORDER BY distance with more columns after it. Only rows at the same distance need sorting, so
 * the search stays lazy. */
#pragma once

#include "table/query/search.h"

/* A zeroed one is at the start of the search. */
typedef struct {
    size_t rank;  /* of the first hit that has not been gathered */
    Hits tied;    /* by rowid */
    Rowids order; /* the same rows, in the plan's order */
    size_t given;
} Ties;

/* The search's next row in the plan's order. False at the end, or on failure. */
bool ties_next(Ties *ties, Search *search, const Plan *plan, Hit *hit, Error *error);

void ties_free(Ties *ties);
