#include "table/query/ties.h"

#include "table/query/plan_text.h"

static bool is_tie(const Search *search, const Hit *a, const Hit *b) {
    return search->query.by_similarity ? a->measure == b->measure : a->distance == b->distance;
}

static bool gather(Ties *ties, Search *search, Error *error) {
    ties->tied.count = ties->order.count = ties->given = 0;
    for (Hit hit; search_hit(search, ties->rank, &hit, error); ties->rank++)
        if ((ties->tied.count && !is_tie(search, ties->tied.items, &hit)) ||
            !array_push(&ties->tied, hit, error))
            break;
    return ties->tied.count && !failed(error);
}

/* Rows that have been deleted since they were ranked drop out. */
static bool sort(Ties *ties, Rows *rows, const Plan *plan, Error *error) {
    if (ties->tied.count == 1) return array_push(&ties->order, ties->tied.items->rowid, error);
    ValueList rowids = {0};
    for (size_t i = 0; i < ties->tied.count; i++)
        values_add(&rowids, INTEGER(ties->tied.items[i].rowid), error);
    sqlite3_str *sql = rows_select(rows, 0);
    sqlite3_str_appendf(sql, "%s WHERE rowid IN " VALUES_SQL, rows_by_rowid(rows), 1);
    plan_append_order(sql, plan, rows->declaration);
    sqlite3_stmt *statement = sql_borrow_built(rows->shadows, sql, error);
    bool ok = statement && values_bind(statement, 1, &rowids, error) &&
              sql_integers(statement, &ties->order, error);
    sql_give_back(rows->shadows, statement);
    values_free(&rowids);
    return ok;
}

static int compare_with_hit(const void *rowid, const void *hit) {
    return compare_rowids(rowid, &((const Hit *)hit)->rowid);
}

bool ties_next(Ties *ties, Search *search, const Plan *plan, Hit *hit, Error *error) {
    while (ties->given == ties->order.count)
        if (!gather(ties, search, error) || !sort(ties, search->rows, plan, error)) return false;
    const Hit *found = bsearch(&ties->order.items[ties->given++], ties->tied.items,
                               ties->tied.count, sizeof *hit, compare_with_hit);
    if (!found) return fail(error, ERROR_INPUT, "the authorizer hides the rowid");
    *hit = *found;
    return true;
}

void ties_free(Ties *ties) {
    array_free(&ties->tied);
    array_free(&ties->order);
    *ties = (Ties){0};
}
