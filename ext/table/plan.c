#include "table/plan.h"

#include "table/columns.h"
#include "table/directory.h"
#include "table/state.h"

#include <math.h>
#include <stdio.h>

/* A search is priced far above any scan. That puts it in the outer loop of a join, where it runs
 * once and keeps its order, and rules out splitting `v MATCH q OR ...` into a search and a look-up.
 * It promises few rows, but enough for SQLite to index the tables that are joined to it. */
static const double SEARCH_COST = 1e9, SEARCH_ROWS = 100, TABLE_ROWS = 1e6, COST_PER_ROW = 10;

/* Factors on a price. Two cheaper searches, one for each side of an OR, cost more than one. */
static const double DEARER = 1.15, CHEAPER = 0.6, PRICED_OUT = 1e80;

/* SQLite keeps a price to about 7%, but above 2e9 only to a factor of two. */
enum { FINE_RAISES = 4, MOST_RAISES = 128 };

enum { OMITTED = 16 }; /* SQLite checks any later constraint itself, and a MATCH comes last */

static const char NO_QUERY[] =
    "distance, similarity, k and recall need a query, as in WHERE embedding MATCH vector or FROM "
    "t('key'). If there is one, the table cannot see it: " MATCH_ADVICE;

typedef struct {
    Table *table;
    sqlite3_index_info *info;
    Plan *plan;
} Planner;

static Term term_at(const Planner *planner, int at) {
    return term_of(&planner->table->declaration, &planner->info->aConstraint[at]);
}

/* SQLite checks comparisons again, so the table has only to keep every row that passes them. */
static void take(Planner *planner, int at, Term term) {
    Plan *plan = planner->plan;
    plan->terms[plan->count++] = term;
    planner->info->aConstraintUsage[at].argvIndex = plan->count;
    planner->info->aConstraintUsage[at].omit = term.role <= ROLE_RECALL;
    plan->match_kept |= term.op == SQLITE_INDEX_CONSTRAINT_MATCH && at >= OMITTED;
    if (term.list) sqlite3_vtab_in(planner->info, at, true);
}

typedef enum { ABSENT, UNUSABLE, TAKEN } Outcome;

/* Takes the first usable constraint with a role in [first, last]. */
static Outcome take_one(Planner *planner, Role first, Role last) {
    Outcome outcome = ABSENT;
    for (int at = 0; at < planner->info->nConstraint && outcome != TAKEN; at++) {
        Term term = term_at(planner, at);
        if (term.role < first || term.role > last) continue;
        outcome = planner->info->aConstraint[at].usable ? TAKEN : UNUSABLE;
        if (outcome == TAKEN) take(planner, at, term);
    }
    return outcome;
}

static const char *refusal_of(const Plan *plan, const Term *term, const Declaration *declaration) {
    if (!plan->search && term->column > declaration->count + HIDDEN_SELF) return NO_QUERY;
    if (term->role == ROLE_MISTAKEN) return "k and recall are set with =, as in: AND k = 10";
    if (term->role != ROLE_AFTER_CUT || !plan->has_k) return NULL;
    if (term->column == declaration->vector || term->column >= declaration->count)
        return "k cannot count the rows that pass a comparison with the vector, or <> or IN on a "
               "distance: use LIMIT instead, or a bound such as distance > 0";
    return "k cannot count the rows that pass an = or IN after the first 32 conditions, or one "
           "whose collation has a name of over 63 bytes: use LIMIT instead";
}

static void take_comparisons(Planner *planner) {
    const Declaration *declaration = &planner->table->declaration;
    Plan *plan = planner->plan;
    for (int at = 0; at < planner->info->nConstraint; at++) {
        Term term = term_at(planner, at);
        bool taken = planner->info->aConstraintUsage[at].argvIndex;
        if (term.op == SQLITE_INDEX_CONSTRAINT_MATCH && !taken) plan->match_kept = false;
        if (term.role < ROLE_K || !planner->info->aConstraint[at].usable) continue;
        bool comparison = term.role >= ROLE_DISTANCE && term.role <= ROLE_FILTER;
        if (comparison) term_describe(&term, declaration, planner->info, at, plan->has_k);
        if (!plan->refusal) plan->refusal = refusal_of(plan, &term, declaration);
        if (comparison && term.role != ROLE_AFTER_CUT && (plan->search || term.role == ROLE_FILTER))
            take(planner, at, term);
    }
}

/* Searches */

static void order_search(Planner *planner) {
    const Declaration *declaration = &planner->table->declaration;
    const struct sqlite3_index_orderby *order = planner->info->aOrderBy;
    int count = planner->info->nOrderBy;
    if (count == 0) return;
    if (count > 1 &&
        (declaration_plain_column(declaration, order[1].iColumn) != ROWID || order[1].desc))
        return;
    int hidden = order[0].iColumn - declaration->count;
    /* Cosines that differ can have one distance. The cut at `k` goes by distance, then by rowid. */
    bool by_similarity = hidden == HIDDEN_SIMILARITY && order[0].desc && !planner->plan->has_k;
    planner->plan->by_similarity = by_similarity && declaration->metric == METRIC_COSINE;
    planner->info->orderByConsumed = by_similarity || (hidden == HIDDEN_DISTANCE && !order[0].desc);
}

/* Only the title depends on this: the search itself decides when it runs. */
static bool will_approximate(const Planner *planner) {
    if (!planner->plan->has_k) return false;
    Error ignored = {0};
    State state;
    int64_t next_list;
    if (!state_read(planner->table, &state, &ignored) ||
        !directory_unused_id(planner->table, true, &next_list, &ignored) || next_list == -1)
        return false;
    for (int at = 0; at < planner->info->nConstraint; at++) {
        int argument = planner->info->aConstraintUsage[at].argvIndex;
        sqlite3_value *recall;
        if (argument && planner->plan->terms[argument - 1].role == ROLE_RECALL)
            return sqlite3_vtab_rhs_value(planner->info, at, &recall) != SQLITE_OK ||
                   sqlite3_value_double(recall) < 1;
    }
    return state.recall < 1;
}

/* Of two searches that are joined, one must be inside the other, and there it had better look up
 * each outer row than go through all of its own. The later one does. A row-value IN, which SQLite
 * would feed in out of order, looks like such a join except that it has several equalities. */
static bool joins_earlier_search(const Planner *planner) {
    const Plan *plan = planner->plan;
    int equalities = 0;
    for (int at = 0; at < planner->info->nConstraint; at++)
        if (!planner->info->aConstraint[at].usable) return false;
    for (const Term *term = plan->terms; term < plan->terms + plan->count; term++) {
        if (term->role < ROLE_DISTANCE || !term_is_equality(term) || !term_may_vary(term)) continue;
        if (term->role != ROLE_FILTER) return false;
        if (plan->has_k && !declaration_column(&planner->table->declaration, term->column)->unique)
            return false;
        equalities++;
    }
    return equalities == 1 && planner->table->connection->planning_search;
}

/* Each comparison that may vary raises the price. Of the plans that SQLite asks about, it then
 * prefers the one that takes none from a join, or from a list that it would feed in one search at a
 * time. */
static double search_cost(const Planner *planner) {
    const Plan *plan = planner->plan;
    int raises = plan->refusal != NULL;
    for (const Term *term = plan->terms; term < plan->terms + plan->count; term++)
        raises += term->role >= ROLE_DISTANCE && term_may_vary(term);
    if (raises - 1 <= FINE_RAISES && joins_earlier_search(planner))
        return SEARCH_COST * pow(DEARER, raises - 1) * CHEAPER;
    int fine = MIN(raises, FINE_RAISES);
    return ldexp(SEARCH_COST * pow(DEARER, fine), MIN(raises, MOST_RAISES) - fine);
}

static const char *plan_search(Planner *planner) {
    Table *table = planner->table;
    order_search(planner);
    planner->info->estimatedCost = search_cost(planner);
    planner->info->estimatedRows = (sqlite3_int64)SEARCH_ROWS;
    table->planning_search = table->connection->planning_search = true;
    table->search_columns = planner->plan->used;
    return will_approximate(planner) ? "approximate search" : "exact search";
}

/* Everything else */

/* The guesses that SQLite makes of an ordinary table. */
static double rows_passing(const Declaration *declaration, const Term *term) {
    if (!term_is_equality(term)) return term_is_range(term) ? TABLE_ROWS / 16 : TABLE_ROWS;
    return (declaration_column(declaration, term->column)->unique ? 1 : 10) * (term->list ? 25 : 1);
}

static void order_scan(Planner *planner) {
    const Declaration *declaration = &planner->table->declaration;
    const struct sqlite3_index_orderby *order = planner->info->aOrderBy;
    Plan *plan = planner->plan;
    plan->order_column = ROWID;
    plan->order = plan->count ? NULL : "ASC";
    if (planner->info->nOrderBy != 1 || order->iColumn >= declaration->count ||
        order->iColumn == declaration->vector)
        return;
    int column = declaration_plain_column(declaration, order->iColumn);
    const Column *declared = declaration_column(declaration, column);
    if (!declared->unique && !declared->indexed) return;
    plan->order_column = column;
    plan->order = order->desc ? "DESC" : "ASC";
    planner->info->orderByConsumed = true;
}

/* An UPDATE claims to use every column. Past 62, all columns share one bit. */
static bool uses_search_columns(const Planner *planner) {
    int first = planner->table->declaration.count, used = 0;
    for (int i = 0; i < HIDDEN_COUNT; i++) used += column_is_used(planner->plan->used, first + i);
    return first + HIDDEN_COUNT <= 64 && used > 0 && used < HIDDEN_COUNT;
}

static const char *plan_scan(Planner *planner) {
    Table *table = planner->table;
    Plan *plan = planner->plan;
    order_scan(planner);
    if (uses_search_columns(planner)) plan->refusal = NO_QUERY;
    double visited = TABLE_ROWS, rows = TABLE_ROWS;
    for (const Term *term = plan->terms; term < plan->terms + plan->count; term++) {
        rows = MIN(rows, rows_passing(&table->declaration, term));
        if (term->indexed) visited = MIN(visited, rows_passing(&table->declaration, term));
    }
    planner->info->estimatedRows = (sqlite3_int64)rows;
    /* A condition spares something even without an index; in a join, it may get one of its own. */
    planner->info->estimatedCost = visited * COST_PER_ROW * (plan->count ? CHEAPER : 1);
    /* For `v MATCH q AND (a OR b)`, SQLite 3.40 goes on to ask about `a` and `b` without the MATCH,
     * and would rather run them. Only the columns used show that this is still that statement. If
     * it is another after all, its plans keep their order among themselves. */
    table->planning_search &= plan->used == table->search_columns;
    if (table->planning_search) planner->info->estimatedCost *= PRICED_OUT;
    return visited < TABLE_ROWS ? "look-up" : "scan";
}

static int fill_plan(Planner *planner) {
    Plan *plan = planner->plan;
    Outcome query = take_one(planner, ROLE_VECTOR, ROLE_EXPRESSION);
    Outcome k = query ? take_one(planner, ROLE_K, ROLE_K) : ABSENT;
    Outcome recall = query ? take_one(planner, ROLE_RECALL, ROLE_RECALL) : ABSENT;
    if (query == UNUSABLE || k == UNUSABLE || recall == UNUSABLE) return SQLITE_CONSTRAINT;
    plan->search = query == TAKEN;
    plan->has_k = k == TAKEN;
    take_comparisons(planner);
    snprintf(plan->title, sizeof plan->title, "%s",
             (plan->search ? plan_search : plan_scan)(planner));
    return SQLITE_OK;
}

int plan_choose(Table *table, sqlite3_index_info *info) {
    size_t size = sizeof(Plan) + (size_t)info->nConstraint * sizeof(Term);
    Planner planner = {table, info, sqlite3_malloc64(size)};
    if (!planner.plan) return SQLITE_NOMEM;
    *planner.plan = (Plan){.used = info->colUsed};
    int code = fill_plan(&planner);
    if (code == SQLITE_OK) {
        info->idxStr = planner.plan->title;
        info->needToFreeIdxStr = true;
    } else {
        sqlite3_free(planner.plan);
    }
    return code;
}
