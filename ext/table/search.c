#include "table/search.h"

#include "table/rounds.h"

Search *search_new(Table *table, Error *error) {
    Search *search = allocate(1, sizeof *search, error);
    if (search) *search = (Search){table, .ranker = {.table = table, .query = &search->query}};
    return search;
}

void search_free(Search *search) {
    if (!search) return;
    query_free(&search->query);
    filter_free(&search->filter);
    ranker_free(&search->ranker);
    buffer_free(&search->hits);
    buffer_free(&search->embedded);
    free(search);
}

void search_begin(Search *search, const State *state, Query query, Condition condition) {
    bool same_rows = search->state.token == state->token &&
                     condition_equal(&search->filter.condition, &condition);
    if (same_rows) {
        condition_free(&condition);
    } else {
        filter_free(&search->filter);
        search->filter.condition = condition;
    }
    if (!same_rows || !query_equal(&search->query, &query)) search_restart(search);
    query_free(&search->query);
    search->query = query;
    search->state = *state;
}

/* An approximate round has more candidates than its depth, but vouches for none of the rest. */
static bool round_is_over(const Search *search) {
    const Ranker *ranker = &search->ranker;
    return heap_count(&ranker->pending) + heap_count(&ranker->ready) == 0 ||
           (search->depth && !search->last_round && search_hit_count(search) >= search->depth);
}

static bool next_hit(Search *search, Hit *hit, Error *error) {
    if (!search->started && !round_first(search, error)) return false;
    for (size_t patience = PATIENCE;; patience *= 2) {
        while (round_is_over(search)) {
            if (search->last_round || !round_next(search, error)) return false;
            patience = PATIENCE;
        }
        if (ranker_next(&search->ranker, patience, hit, error)) return true;
        if (failed(error) || !round_reconsider(search, error)) return false;
    }
}

bool search_hit(Search *search, size_t rank, Hit *hit, Error *error) {
    if (rank < search_hit_count(search)) {
        *hit = BUFFER_ITEMS(Hit, &search->hits)[rank];
        return true;
    }
    bool found = rank < search->query.k && next_hit(search, hit, error) &&
                 buffer_append(&search->hits, hit, sizeof *hit, error);
    if (failed(error)) search->state.token = 0; /* so that it is never resumed */
    return found;
}
