#include "table/query/search.h"

#include "table/query/rounds.h"

Search *search_new(Rows *rows, Index *index, Error *error) {
    Search *search = allocate(1, sizeof *search, error);
    if (search)
        *search = (Search){rows, index, .reranker = {.index = index, .query = &search->query}};
    return search;
}

void search_shrink(Search *search) {
    search_restart(search);
    reranker_free(&search->reranker);
    array_free(&search->hits);
}

void search_free(Search *search) {
    if (!search) return;
    query_free(&search->query);
    filter_free(&search->filter);
    search_shrink(search);
    array_free(&search->in_code_space);
    deallocate(search);
}

void search_begin(Search *search, const State *state, Query query, Condition condition) {
    bool same_rows = search->state.stamp == state->stamp &&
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

/* An approximate round ends at its depth even if candidates remain, because the recall was
 * calibrated only to that depth. */
static bool round_is_over(const Search *search) {
    const Reranker *reranker = &search->reranker;
    return heap_count(&reranker->pending) + heap_count(&reranker->ready) == 0 ||
           (search->depth && !search->last_round && search->hits.count >= search->depth);
}

static bool next_hit(Search *search, Hit *hit, Error *error) {
    /* A float[] column may have been emptied, and given another dimension, since the query came. */
    size_t dim = search->query.vector.count;
    if (dim == 0 || dim != (size_t)index_dim(search->index)) return false;
    if (!search->started && !round_first(search, error)) return false;
    for (size_t patience = PATIENCE;; patience *= 2) {
        while (round_is_over(search)) {
            if (search->last_round || !round_next(search, error)) return false;
            patience = PATIENCE;
        }
        if (reranker_next(&search->reranker, patience, hit, error)) return true;
        if (failed(error) || !round_reconsider(search, error)) return false;
    }
}

bool search_hit(Search *search, size_t rank, Hit *hit, Error *error) {
    if (rank < search->hits.count) {
        *hit = search->hits.items[rank];
        return true;
    }
    bool found = rank < search->query.k && next_hit(search, hit, error) &&
                 array_push(&search->hits, *hit, error);
    if (failed(error)) search_forget(search);
    return found;
}
