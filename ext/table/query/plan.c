#include "table/query/plan.h"

#include "table/query/comparison.h"

#include <math.h>

/* A search costs far more than any scan. That puts it in the outer loop of a join, where it runs
 * once and keeps its order. It promises few rows, but enough that SQLite will build an automatic
 * index on a table that is joined to it. */
static const double SEARCH_COST = 1e9, SEARCH_ROWS = 100, TABLE_ROWS = 1e6, COST_PER_ROW = 10;

/* A scan with a filter returns fewer rows to SQLite, even without an index. */
static const double FILTER_DISCOUNT = 0.6;

/* SQLite rounds a cost to about 7%, and above 2e9 to a power of two. So the first few raises of a
 * search's cost are by 15%, and any others double it. */
static const double SMALL_RAISE = 1.15;
enum { SMALL_RAISES = 4, MOST_RAISES = 128 };

/* Each level multiplies a search's cost by LEVEL_FACTOR, so the costs of lower levels are lost in
 * SQLite's rounding. SQLite breaks such ties by the number of rows. A search that can look rows up
 * therefore promises a few less, so that it is preferred for the inner loop. */
static const double LEVEL_FACTOR = 1e7, LOOK_UP_ROWS = 80;
enum { MOST_LEVELS = 4 };

/* SQLite omits its own check for only the first 16 constraints, and tells IN from = in only the
 * first 32. */
enum { OMITTABLE = 16, LISTS_KNOWN = 32 };

const char *refusal_message(Refusal refusal) {
    switch (refusal) {
    case REFUSAL_NONE: break;
    case REFUSAL_NO_QUERY:
        return "distance, similarity, k and recall need a query, as in WHERE embedding MATCH "
               "vector or FROM t('key'). If there is one, the table cannot see it: " MATCH_ADVICE;
    case REFUSAL_NOT_EQUALS: return "k and recall are set with =, as in: AND recall = 0.95";
    case REFUSAL_VECTOR_BESIDE_K:
        return "k cannot count the rows that pass a comparison with the vector, or <> or IN on a "
               "distance: use LIMIT instead, or a bound such as distance > 0";
    case REFUSAL_FILTER_BESIDE_K:
        return "k cannot count the rows that pass an = or IN after the first 32 conditions, or one "
               "whose collation has a name of over 63 bytes: use LIMIT instead";
    }
    return NULL;
}

/* One call of xBestIndex. */
typedef struct {
    const Declaration *declaration;
    sqlite3_index_info *info;
    Plan *plan;
} Question;

static Term term_at(const Question *question, int at) {
    const struct sqlite3_index_constraint *constraint = &question->info->aConstraint[at];
    return term_of(question->declaration, constraint->iColumn, constraint->op);
}

static bool is_literal(const Question *question, int at) {
    sqlite3_value *value;
    return sqlite3_vtab_rhs_value(question->info, at, &value) == SQLITE_OK;
}

static void take(Question *question, int at, Term term) {
    Plan *plan = question->plan;
    plan->terms[plan->count++] = term;
    question->info->aConstraintUsage[at].argvIndex = plan->count;
    if (term.list) sqlite3_vtab_in(question->info, at, true);
}

/* The query and its settings, which SQLite need not check */

typedef enum { ABSENT, UNUSABLE, TAKEN } Outcome;

static bool is_k(const Term *term) {
    return term->role == ROLE_K;
}

static bool is_recall(const Term *term) {
    return term->role == ROLE_RECALL;
}

static Outcome take_first(Question *question, bool (*is_wanted)(const Term *)) {
    Outcome outcome = ABSENT;
    for (int at = 0; at < question->info->nConstraint; at++) {
        Term term = term_at(question, at);
        if (!is_wanted(&term)) continue;
        outcome = UNUSABLE;
        if (!question->info->aConstraint[at].usable) continue;
        term.literal = is_literal(question, at);
        take(question, at, term);
        question->info->aConstraintUsage[at].omit = true;
        return TAKEN;
    }
    return outcome;
}

/* If there is a second MATCH, match() must fail, so no value is marked as answered. */
static bool is_match_rechecked(const sqlite3_index_info *info) {
    bool rechecked = false;
    for (int at = 0; at < info->nConstraint; at++) {
        if (info->aConstraint[at].op != SQLITE_INDEX_CONSTRAINT_MATCH) continue;
        if (!info->aConstraintUsage[at].argvIndex) return false;
        rechecked = at >= OMITTABLE;
    }
    return rechecked;
}

/* Conditions, which SQLite checks again */

/* Completes a condition's term. False if the table cannot make the comparison. */
static bool describe_condition(const Question *question, int at, Term *term) {
    term->literal = is_literal(question, at);
    term->list = at < LISTS_KNOWN && sqlite3_vtab_in(question->info, at, -1);
    bool may_be_list = !term->literal && term->op == SQLITE_INDEX_CONSTRAINT_EQ;
    if (at >= LISTS_KNOWN && may_be_list) return false;
    if (term->role != ROLE_FILTER) return !term->list;
    const Column *column = declaration_column(question->declaration, term->column);
    const char *collation = comparison_collation(
        term, column, sqlite3_vtab_collation(question->info, at), question->plan->has_k);
    return collation && term_set_collation(term, column, collation);
}

static Refusal refusal_of(const Question *question, const Term *term) {
    const Declaration *declaration = question->declaration;
    bool hidden = term->column >= declaration->count;
    if (term->role == ROLE_NONE || term_is_query(term)) return REFUSAL_NONE;
    if (!question->plan->search && hidden && term->column != declaration->count + HIDDEN_SELF)
        return REFUSAL_NO_QUERY;
    if (term->role == ROLE_MISTAKEN) return REFUSAL_NOT_EQUALS;
    if (term->role != ROLE_AFTER_CUT || !question->plan->has_k) return REFUSAL_NONE;
    return hidden || declaration_is_vector(declaration, term->column) ? REFUSAL_VECTOR_BESIDE_K
                                                                      : REFUSAL_FILTER_BESIDE_K;
}

/* sqlite-vec finds k rows for each partition of a list, so SQLite is left to loop over that. It
 * compares the key only after the cut, unless with a list. False for a term that must wait so. */
static bool cut_as_sqlite_vec(const Declaration *declaration, Term *term) {
    if (term->role != ROLE_FILTER) return true;
    if (term->column == ROWID || term->column == declaration->key) return term->list;
    if (term->list && declaration->columns[term->column].indexed) {
        term->list = false;
        term->literal = true; /* so that the loop does not count against the plan */
    }
    return true;
}

/* A search also takes LIMIT and OFFSET, as a hint only: SQLite still applies them. */
static void take_conditions(Question *question) {
    Plan *plan = question->plan;
    for (int at = 0; at < question->info->nConstraint; at++) {
        if (!question->info->aConstraint[at].usable) continue;
        Term term = term_at(question, at);
        if (term_is_condition(&term) && !describe_condition(question, at, &term))
            term.role = ROLE_AFTER_CUT;
        if (plan->refusal == REFUSAL_NONE) plan->refusal = refusal_of(question, &term);
        if (plan->has_k && question->declaration->dialect == DIALECT_VEC0 &&
            !cut_as_sqlite_vec(question->declaration, &term))
            continue;
        if (plan->search ? term_is_condition(&term) || term.role == ROLE_LIMIT
                         : term.role == ROLE_FILTER)
            take(question, at, term);
    }
}

/* Orders */

/* Adds the terms of the ORDER BY from `first` on. Those after the rowid decide nothing. False
 * unless the table of rows can sort by them. */
static bool add_keys(Question *question, int first) {
    const Declaration *declaration = question->declaration;
    Plan *plan = question->plan;
    for (int at = first; at < question->info->nOrderBy; at++) {
        const struct sqlite3_index_orderby *term = &question->info->aOrderBy[at];
        if (plan->key_count == MOST_SORT_KEYS || term->iColumn >= declaration->count ||
            declaration_is_vector(declaration, term->iColumn))
            return false;
        int column = declaration_plain_column(declaration, term->iColumn);
        plan->keys[plan->key_count++] = (SortKey){column, term->desc};
        if (column == ROWID) break;
    }
    return true;
}

static bool order_search(Question *question) {
    const Declaration *declaration = question->declaration;
    const struct sqlite3_index_orderby *order = question->info->aOrderBy;
    Plan *plan = question->plan;
    if (question->info->nOrderBy == 0) return false;
    if (question->info->nOrderBy > 1 && declaration->dialect == DIALECT_VEC0)
        return false; /* rounding makes new ties */
    int hidden = order->iColumn - declaration->count;
    /* Two cosines can round to one distance, so the two orders can differ. The cut at `k` always
     * goes by distance and then by rowid. */
    if (order->desc ? hidden != HIDDEN_SIMILARITY || plan->has_k : hidden != HIDDEN_DISTANCE)
        return false;
    Metric metric = declaration->vectors[term_vector(plan->terms, declaration)].metric;
    bool by_similarity = order->desc && metric == METRIC_COSINE;
    plan->keys[plan->key_count++] = by_similarity
                                        ? (SortKey){order->iColumn, true}
                                        : (SortKey){declaration->count + HIDDEN_DISTANCE, false};
    if (!add_keys(question, 1)) return false;
    if (plan->key_count == 1 || (plan->keys[1].column == ROWID && !plan->keys[1].descending))
        plan->key_count = by_similarity;
    return true;
}

/* Without an index on the first key, sorting is best left to SQLite, which knows the LIMIT. */
static bool order_scan(Question *question) {
    if (question->info->nOrderBy == 0 || !add_keys(question, 0)) return false;
    const Column *first = declaration_column(question->declaration, question->plan->keys->column);
    return first->unique || first->indexed;
}

static void choose_order(Question *question) {
    Plan *plan = question->plan;
    question->info->orderByConsumed = (plan->search ? order_search : order_scan)(question);
    if (question->info->orderByConsumed) return;
    plan->keys[0] = (SortKey){ROWID, false};
    plan->key_count = !plan->search && plan->count == 0;
}

/* Searches */

/* A DISTINCT is presented as an ORDER BY too, but needs no sorting. */
static bool will_be_drained(const Question *question) {
    const Plan *plan = question->plan;
    for (const Term *term = plan->terms; term < plan->terms + plan->count; term++)
        if (term->role == ROLE_K || term->role == ROLE_DISTANCE || term->role == ROLE_SIMILARITY)
            return false;
    return question->info->nOrderBy > 0 && !question->info->orderByConsumed &&
           sqlite3_vtab_distinct(question->info) <= 1;
}

/* A value that is not a literal may come from a joined table, or from a row-value IN. */
static bool may_vary(const Term *term) {
    return term_is_condition(term) && !term->literal && !term->list && !term_is_null_test(term);
}

/* Taking a value that varies would mean one search for each value, and rows out of order. So each
 * that may vary raises the cost, and SQLite prefers the plan to which it offered the fewest. */
double plan_search_cost(const Plan *plan, int level) {
    int raises = plan->refusal != REFUSAL_NONE;
    for (const Term *term = plan->terms; term < plan->terms + plan->count; term++)
        raises += may_vary(term);
    int small = level ? 0 : MIN(raises, SMALL_RAISES);
    double base = SEARCH_COST * pow(LEVEL_FACTOR, MIN(level, MOST_LEVELS));
    return ldexp(base * pow(SMALL_RAISE, small), MIN(raises, MOST_RAISES) - small);
}

bool plan_can_look_up(const Plan *plan) {
    for (const Term *term = plan->terms; term < plan->terms + plan->count; term++)
        if (term->role == ROLE_FILTER && term_is_equality(term) && may_vary(term))
            return plan->search && !plan->has_k;
    return false;
}

static void plan_search(Question *question) {
    question->plan->drained = will_be_drained(question);
    question->plan->match_rechecked = is_match_rechecked(question->info);
    question->info->estimatedCost = plan_search_cost(question->plan, 0);
    question->info->estimatedRows =
        (sqlite3_int64)(plan_can_look_up(question->plan) ? LOOK_UP_ROWS : SEARCH_ROWS);
}

/* Scans and look-ups */

/* These are the guesses that SQLite makes for an ordinary table. */
static double rows_passing(const Declaration *declaration, const Term *term) {
    if (!term_is_equality(term)) return term_is_range(term) ? TABLE_ROWS / 16 : TABLE_ROWS;
    return (declaration_column(declaration, term->column)->unique ? 1 : 10) * (term->list ? 25 : 1);
}

/* Whether the statement reads a hidden column. An UPDATE claims to read all of them, and SQLite has
 * only one bit for all the columns from the 64th on. */
static bool uses_hidden_columns(const Question *question) {
    int first = question->declaration->count;
    if (first + HIDDEN_COUNT > 64) return false;
    uint64_t all = (1U << HIDDEN_COUNT) - 1, used = question->plan->used >> first & all;
    return used != 0 && used != all;
}

static void plan_scan(Question *question) {
    Plan *plan = question->plan;
    if (uses_hidden_columns(question)) plan->refusal = REFUSAL_NO_QUERY;
    double visited = TABLE_ROWS, rows = TABLE_ROWS;
    for (const Term *term = plan->terms; term < plan->terms + plan->count; term++) {
        rows = MIN(rows, rows_passing(question->declaration, term));
        if (term->indexed) visited = MIN(visited, rows_passing(question->declaration, term));
    }
    question->info->estimatedRows = (sqlite3_int64)rows;
    question->info->estimatedCost = visited * COST_PER_ROW * (plan->count ? FILTER_DISCOUNT : 1);
}

bool plan_is_lookup(const Plan *plan) {
    for (const Term *term = plan->terms; term < plan->terms + plan->count; term++)
        if (term->indexed && (term_is_equality(term) || term_is_range(term))) return true;
    return false;
}

int plan_choose(Plan *plan, const Declaration *declaration, sqlite3_index_info *info) {
    Error error = {0};
    *plan = (Plan){.used = info->colUsed};
    plan->terms = allocate((size_t)info->nConstraint + 1, sizeof(Term), &error);
    if (!plan->terms) return SQLITE_NOMEM;
    Question question = {declaration, info, plan};
    Outcome query = take_first(&question, term_is_query);
    Outcome k = query == TAKEN ? take_first(&question, is_k) : ABSENT;
    Outcome recall = query == TAKEN ? take_first(&question, is_recall) : ABSENT;
    if (query == UNUSABLE || k == UNUSABLE || recall == UNUSABLE) return SQLITE_CONSTRAINT;
    plan->search = query == TAKEN;
    plan->has_k = k == TAKEN;
    take_conditions(&question);
    choose_order(&question);
    (plan->search ? plan_search : plan_scan)(&question);
    return SQLITE_OK;
}

void plan_free(Plan *plan) {
    deallocate(plan->terms);
    *plan = (Plan){0};
}
