#include "table/plan.h"

#include "table/chunks.h"
#include "table/columns.h"
#include "table/state.h"

#include <stdio.h>
#include <string.h>

/* A search is priced far above any scan. That puts it in the outer loop of a join, where it runs
 * once and keeps its order, and rules out splitting `v MATCH q OR ...` into a search and a look-up.
 * It promises few rows, but enough for SQLite to index the tables that are joined to it. */
static const double SEARCH_COST = 1e9, SEARCH_ROWS = 100, TABLE_ROWS = 1e6, COST_PER_ROW = 10;

enum {
    MAX_TERMS = 64,
    LISTS_KNOWN = 32, /* past so many constraints, sqlite3_vtab_in cannot tell an IN from an = */
};

typedef struct {
    Table *table;
    sqlite3_index_info *info;
    Plan *plan;
} Planner;

const char *plan_operator(int op) {
    switch (op) {
    case SQLITE_INDEX_CONSTRAINT_EQ: return "=";
    case SQLITE_INDEX_CONSTRAINT_NE: return "<>";
    case SQLITE_INDEX_CONSTRAINT_LT: return "<";
    case SQLITE_INDEX_CONSTRAINT_LE: return "<=";
    case SQLITE_INDEX_CONSTRAINT_GT: return ">";
    case SQLITE_INDEX_CONSTRAINT_GE: return ">=";
    case SQLITE_INDEX_CONSTRAINT_IS: return "IS";
    case SQLITE_INDEX_CONSTRAINT_ISNOT: return "IS NOT";
    case SQLITE_INDEX_CONSTRAINT_ISNULL: return "IS NULL";
    case SQLITE_INDEX_CONSTRAINT_ISNOTNULL: return "IS NOT NULL";
    case SQLITE_INDEX_CONSTRAINT_LIKE: return "LIKE";
    case SQLITE_INDEX_CONSTRAINT_GLOB: return "GLOB";
    default: return NULL;
    }
}

static bool is_equality(int op) {
    return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS;
}

static bool is_range(int op) {
    return op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ||
           op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
}

static int plain_column(const Declaration *declaration, int column) {
    return column == declaration->rowid_alias ? ROWID : column;
}

/* The role that a constraint could have, or -1. */
static int role_of(const Declaration *declaration,
                   const struct sqlite3_index_constraint *constraint) {
    int column = plain_column(declaration, constraint->iColumn), op = constraint->op;
    bool equals = op == SQLITE_INDEX_CONSTRAINT_EQ, matches = op == SQLITE_INDEX_CONSTRAINT_MATCH;
    if (!matches && !plan_operator(op)) return -1;
    switch (column - declaration->count) {
    case HIDDEN_SELF: return equals || matches ? ROLE_EXPRESSION : -1;
    case HIDDEN_K: return equals ? ROLE_K : -1;
    case HIDDEN_RECALL: return equals ? ROLE_RECALL : -1;
    case HIDDEN_DISTANCE: return is_range(op) ? ROLE_DISTANCE : -1;
    case HIDDEN_SIMILARITY: return is_range(op) ? ROLE_SIMILARITY : -1;
    default: break;
    }
    if (column == declaration->vector) return matches ? ROLE_VECTOR : -1;
    if (matches) return column == ROWID || column == declaration->key ? ROLE_KEY : -1;
    return ROLE_FILTER;
}

/* SQLite reports BINARY for every <> and IS NOT. That passes every row that another collation
 * would, and SQLite's own check does the rest; but `k` counts rows, so it needs the column's own.
 */
static const char *collation_of(const Planner *planner, int at, const Term *term) {
    bool unequal =
        term->op == SQLITE_INDEX_CONSTRAINT_NE || term->op == SQLITE_INDEX_CONSTRAINT_ISNOT;
    if (unequal && planner->plan->has_k)
        return declaration_column(&planner->table->declaration, term->column)->collation;
    return sqlite3_vtab_collation(planner->info, at);
}

static bool describe_filter(const Planner *planner, int at, Term *term) {
    const char *collation = collation_of(planner, at, term);
    if (strlen(collation) >= sizeof term->collation) return false;
    if (term->op == SQLITE_INDEX_CONSTRAINT_EQ && at >= LISTS_KNOWN) return false;
    snprintf(term->collation, sizeof term->collation, "%s", collation);
    sqlite3_value *value;
    term->literal = sqlite3_vtab_rhs_value(planner->info, at, &value) == SQLITE_OK;
    term->list = at < LISTS_KNOWN && sqlite3_vtab_in(planner->info, at, 1);
    return true;
}

/* SQLite checks comparisons again, so the table has only to keep every row that passes them. */
static void take(Planner *planner, int at, Role role) {
    const struct sqlite3_index_constraint *constraint = &planner->info->aConstraint[at];
    Plan *plan = planner->plan;
    Term term = {role, plain_column(&planner->table->declaration, constraint->iColumn),
                 .op = constraint->op};
    if (plan->count == MAX_TERMS || (role == ROLE_FILTER && !describe_filter(planner, at, &term)))
        return;
    plan->terms[plan->count++] = term;
    planner->info->aConstraintUsage[at].argvIndex = plan->count;
    planner->info->aConstraintUsage[at].omit = role <= ROLE_RECALL;
}

typedef enum { ABSENT, UNUSABLE, TAKEN } Outcome;

/* Takes usable constraints with a role in [first, last]: all of them, or only one. */
static Outcome take_roles(Planner *planner, Role first, Role last, bool all) {
    Outcome outcome = ABSENT;
    for (int at = 0; at < planner->info->nConstraint && (all || outcome != TAKEN); at++) {
        const struct sqlite3_index_constraint *constraint = &planner->info->aConstraint[at];
        int role = role_of(&planner->table->declaration, constraint);
        if (role < (int)first || role > (int)last) continue;
        if (constraint->usable) take(planner, at, (Role)role);
        outcome = MAX(outcome, constraint->usable ? TAKEN : UNUSABLE);
    }
    return outcome;
}

/* Searches */

static void order_search(Planner *planner) {
    const Declaration *declaration = &planner->table->declaration;
    const struct sqlite3_index_orderby *order = planner->info->aOrderBy;
    int count = planner->info->nOrderBy;
    if (count == 0) return;
    if (count > 1 && (plain_column(declaration, order[1].iColumn) != ROWID || order[1].desc))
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
        !chunks_unused_id(planner->table, true, &next_list, &ignored) || next_list == -1)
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

/* Each single equality raises the price. Of the plans that SQLite asks about, it then prefers the
 * one that takes none from a join, or from a list that it would feed in one search at a time. */
static const char *plan_search(Planner *planner) {
    Plan *plan = planner->plan;
    take_roles(planner, ROLE_DISTANCE, ROLE_FILTER, true);
    order_search(planner);
    double cost = SEARCH_COST;
    for (int i = 0, raised = 0; i < plan->count && raised < 6; i++) {
        if (plan->terms[i].role != ROLE_FILTER || plan->terms[i].list ||
            plan->terms[i].op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        cost *= 1.15;
        raised++;
    }
    planner->info->estimatedCost = cost;
    planner->info->estimatedRows = (sqlite3_int64)SEARCH_ROWS;
    planner->table->planned_search = plan->used;
    return will_approximate(planner) ? "approximate search" : "exact search";
}

/* Everything else */

/* The rows that the shadow table must visit for a term. */
static double rows_visited(const Declaration *declaration, const Term *term) {
    const Column *column = declaration_column(declaration, term->column);
    bool indexed = (column->unique || column->indexed) &&
                   (term->column == ROWID || !sqlite3_stricmp(term->collation, column->collation));
    if (indexed && is_equality(term->op)) return (column->unique ? 1 : 10) * (term->list ? 25 : 1);
    return indexed && is_range(term->op) ? TABLE_ROWS / 16 : TABLE_ROWS;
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
    int column = plain_column(declaration, order->iColumn);
    const Column *declared = declaration_column(declaration, column);
    if (!declared->unique && !declared->indexed) return;
    plan->order_column = column;
    plan->order = order->desc ? "DESC" : "ASC";
    planner->info->orderByConsumed = true;
}

/* An UPDATE claims to use every column. */
static bool uses_search_columns(const Planner *planner) {
    int first = planner->table->declaration.count, used = 0;
    for (int i = 0; i < HIDDEN_COUNT; i++) used += column_is_used(planner->plan->used, first + i);
    return first + HIDDEN_COUNT < 64 && used > 0 && used < HIDDEN_COUNT;
}

static const char *plan_scan(Planner *planner) {
    Plan *plan = planner->plan;
    take_roles(planner, ROLE_FILTER, ROLE_FILTER, true);
    order_scan(planner);
    plan->lacks_query = uses_search_columns(planner);
    double visited = TABLE_ROWS;
    for (int i = 0; i < plan->count; i++)
        visited = MIN(visited, rows_visited(&planner->table->declaration, &plan->terms[i]));
    planner->info->estimatedRows = (sqlite3_int64)MAX(visited / MAX(plan->count, 1), 1);
    planner->info->estimatedCost = visited * COST_PER_ROW;
    /* For `v MATCH q AND (a OR b)`, SQLite 3.40 goes on to ask about `a` and `b` without the MATCH,
     * and would rather run them. Only the columns used show that this is still that statement. */
    if (plan->used && plan->used == planner->table->planned_search)
        planner->info->estimatedCost += 2 * SEARCH_COST;
    return visited < TABLE_ROWS ? "look-up" : "scan";
}

static int fill_plan(Planner *planner) {
    Plan *plan = planner->plan;
    Outcome query = take_roles(planner, ROLE_VECTOR, ROLE_EXPRESSION, false);
    Outcome k = query ? take_roles(planner, ROLE_K, ROLE_K, false) : ABSENT;
    Outcome recall = query ? take_roles(planner, ROLE_RECALL, ROLE_RECALL, false) : ABSENT;
    if (query == UNUSABLE || k == UNUSABLE || recall == UNUSABLE) return SQLITE_CONSTRAINT;
    plan->search = query == TAKEN;
    plan->has_k = k == TAKEN;
    snprintf(plan->title, sizeof plan->title, "%s",
             (plan->search ? plan_search : plan_scan)(planner));
    return SQLITE_OK;
}

int plan_choose(Table *table, sqlite3_index_info *info) {
    size_t terms = (size_t)MIN(info->nConstraint, MAX_TERMS);
    Planner planner = {table, info, sqlite3_malloc64(sizeof(Plan) + terms * sizeof(Term))};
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
