#include "table/term.h"

#include <string.h>

enum { LISTS_KNOWN = 32 }; /* past so many constraints, sqlite3_vtab_in cannot tell IN from = */

const char *term_operator(const Term *term) {
    switch (term->op) {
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

static bool is_inequality(const Term *term) {
    return term->op == SQLITE_INDEX_CONSTRAINT_NE || term->op == SQLITE_INDEX_CONSTRAINT_ISNOT;
}

static Role role_of_match(const Declaration *declaration, int column) {
    if (column == declaration->vector) return ROLE_VECTOR;
    if (column == ROWID || column == declaration->key) return ROLE_KEY;
    return column == declaration->count + HIDDEN_SELF ? ROLE_EXPRESSION : ROLE_NONE;
}

static Role role_of(const Declaration *declaration, const Term *term) {
    if (term->op == SQLITE_INDEX_CONSTRAINT_MATCH) return role_of_match(declaration, term->column);
    if (!term_operator(term)) return ROLE_NONE;
    if (term->column < declaration->count && term->column != declaration->vector)
        return ROLE_FILTER;
    if (is_inequality(term)) return ROLE_AFTER_CUT;
    if (!term_is_equality(term) && !term_is_range(term)) return ROLE_NONE;
    bool equals = term->op == SQLITE_INDEX_CONSTRAINT_EQ;
    switch (term->column - declaration->count) {
    case HIDDEN_SELF: return equals ? ROLE_EXPRESSION : ROLE_NONE;
    case HIDDEN_K: return equals ? ROLE_K : ROLE_MISTAKEN;
    case HIDDEN_RECALL: return equals ? ROLE_RECALL : ROLE_MISTAKEN;
    case HIDDEN_DISTANCE: return ROLE_DISTANCE;
    case HIDDEN_SIMILARITY: return ROLE_SIMILARITY;
    default: return ROLE_AFTER_CUT;
    }
}

Term term_of(const Declaration *declaration, const struct sqlite3_index_constraint *constraint) {
    Term term = {.column = declaration_plain_column(declaration, constraint->iColumn),
                 .op = constraint->op};
    term.role = role_of(declaration, &term);
    return term;
}

/* SQLite reports BINARY for every <>, and the first column's collation for all of a row-value IN.
 * Without `k` it checks each row again, so any collation will do that loses none; NULL if there is
 * no such one. But `k` counts rows, and needs the likeliest. */
static const char *choose_collation(const Term *term, const char *reported, const char *declared,
                                    bool has_k) {
    if (has_k) return is_inequality(term) ? declared : reported;
    if (!term_is_equality(term)) return reported;
    if (is_binary(reported)) return declared;
    bool doubtful =
        term_may_vary(term) && !is_binary(declared) && sqlite3_stricmp(reported, declared);
    return doubtful ? NULL : reported;
}

static bool describe_filter(Term *term, const Column *column, const char *reported, bool has_k) {
    const char *collation = choose_collation(term, reported, column->collation, has_k);
    if (!collation || strlen(collation) >= sizeof term->collation) return false;
    memcpy(term->collation, collation, strlen(collation) + 1);
    term->indexed = term->column == ROWID || ((column->unique || column->indexed) &&
                                              !sqlite3_stricmp(collation, column->collation));
    return true;
}

void term_describe(Term *term, const Declaration *declaration, sqlite3_index_info *info, int at,
                   bool has_k) {
    sqlite3_value *value;
    term->literal = sqlite3_vtab_rhs_value(info, at, &value) == SQLITE_OK;
    term->list = at < LISTS_KNOWN && sqlite3_vtab_in(info, at, -1);
    bool possible = at < LISTS_KNOWN || term->literal || term->op != SQLITE_INDEX_CONSTRAINT_EQ;
    if (possible && term->role == ROLE_FILTER)
        possible = describe_filter(term, declaration_column(declaration, term->column),
                                   sqlite3_vtab_collation(info, at), has_k);
    if (!possible || (term->list && term->role != ROLE_FILTER)) term->role = ROLE_AFTER_CUT;
}
